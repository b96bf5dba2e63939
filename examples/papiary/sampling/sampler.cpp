#include "sampling/sampler.hpp"

#include <unistd.h>

#include <filesystem>
#include <new>
#include <optional>
#include <papiary/profile/detail/recording/plan.hpp>
#include <system_error>

#include "sampling/collector.hpp"
#include "sampling/sleeping_stack.hpp"

namespace command {

using namespace sampling;

bool is_own_proc() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self", ignored) == std::to_string(getpid());
}

Sampler::Sampler(pid_t program, std::string_view obstacle) {
  std::optional<SampledEvent> event;
  try {
    event = SampledEvent::from_environment();
    if (!event) return;
    why_off_ = is_own_proc() ? obstacle : "/proc is that of another PID namespace";
    if (why_off_.empty()) collector_ = std::make_unique<Collector>(*event, program);
  } catch (const papiary::PapiError& error) {
    why_off_ = reason_of(error);
  } catch (const std::system_error& error) {
    if (event) why_off_ = why_refused(*event, error.code().value());
  }
}

Sampler::~Sampler() = default;

// Lack of memory is to cost the samples alone.
template <class Use>
void Sampler::with_collector(Use use) try {
  if (is_on()) use(*collector_);
} catch (const std::bad_alloc&) {
  collector_.reset();
  why_off_ = "the watcher has run out of memory";
}

SampleAccount Sampler::account_of(pid_t process) {
  SampleAccount found;
  with_collector([&](Collector& collector) { found = collector.account_of(process); });
  return found;
}

SampleAccount Sampler::reopen(const SampleAccount& account) {
  SampleAccount next;
  if (account) with_collector([&](Collector& collector) { next = collector.reopen(*account); });
  return next;
}

std::vector<int> Sampler::descriptors() const {
  return is_on() ? collector_->descriptors() : std::vector<int>{};
}

void Sampler::collect() {
  with_collector([](Collector& collector) { collector.collect(); });
}

std::string Sampler::problem() const {
  if (!why_off_.empty()) return "no functions were sampled: " + why_off_;
  if (!is_on() || collector_->refusal().empty()) return {};
  return "some threads were not sampled: " + collector_->refusal();
}

std::string Sampler::function_of(const SleepingThread& thread) {
  std::string name;
  with_collector([&](Collector& collector) {
    if (const AddressSpace* const space = collector.space_of(thread.process))
      name = caller_of_system_call(*space, thread);
  });
  return name;
}

void Sampler::restart_threads(const SampleAccount& account) {
  collect();
  if (account) account->team = {};
}

SamplesByThread Sampler::put_in(ReportData& data, const SampleAccount& account) {
  with_collector([&](Collector& collector) {
    collector.settle();
    if (account) account->put_in(data);
  });
  std::string lack = problem();
  if (is_on() && !account && lack.empty())
    lack = "no functions were sampled: the process forbids tracing";
  if (!lack.empty()) data.problems.push_back(own_problem(papiary::ProblemKind::samples, lack));
  return account && is_on() ? account->team.threads() : SamplesByThread{};
}

}  // namespace command
