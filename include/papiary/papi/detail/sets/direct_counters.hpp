#pragma once

// Counts the CPU's events without PAPI, where PAPI would refuse them or count them wrongly.

#include <papi.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/domains.hpp"
#include "papiary/papi/detail/names/terms.hpp"
#include "papiary/papi/detail/runtime/files.hpp"
#include "papiary/papi/detail/sets/configure.hpp"
#include "papiary/papi/detail/sets/counters.hpp"
#include "papiary/papi/detail/sets/kernel_counters.hpp"

namespace papiary::detail {

// Nothing is ever reset: a value is the difference of two readings. `PinnedCounters` and
// `MultiplexedCounters` say how readings become counts. Each may open a witness: one more event,
// whose times show work that the others have missed without a sign.
class DirectCounters : public Counters {
 public:
  int add(const Call& call, const Event& event) final {
    const EventRecord& record = record_of(event);
    const std::vector<Term> terms = terms_of(call, record);
    if (terms.empty() && papi_lacks_cpu()) fail_unknown_cpu(call, record.name);
    if (terms.empty()) return PAPI_ENOEVNT;
    for (const Term& term : terms) {
      std::size_t native = 0;
      while (native < natives_.size() && natives_[native] != term.native) ++native;
      const int status = native < natives_.size() ? PAPI_OK : open(call, record.name, term.native);
      if (status != PAPI_OK) return status;
      derives_ = derives_ || terms.size() > 1 || native != size_ || term.weight != 1;
      summands_.push_back({size_, native, term.weight});
    }
    ++size_;
    return PAPI_OK;
  }

  int prepare(const Call& call) final {
    return settings_.all_threads ? open_on_every_thread(call) : PAPI_OK;
  }

  // Enabling the counters comes last, so that little else is counted. The witness's run lies inside
  // that of the events.
  int launch() noexcept final {
    if (const int status = events_.take_reading()) return status;
    if (const int status = witness_ ? witness_->take_reading() : PAPI_OK) return status;
    zero_ = events_.now();
    take_zero();
    const int status = events_.enable();
    return status == PAPI_OK && witness_ ? witness_->enable() : status;
  }

  int stop(long long* values) noexcept final {
    if (witness_) witness_->disable();
    const int status = events_.disable();
    return status != PAPI_OK ? status : read(values);
  }

  void close() noexcept final {
    events_.close();
    witness_.reset();
    outlives_papi_ = false;
  }

 protected:
  using Schedule = KernelCounters::Schedule;

  // `life` is the handle's number in PAPI.
  DirectCounters(const Call& call, const Recipe& recipe, const SetNumber& life, Schedule schedule)
      : settings_{recipe}, events_{recipe, schedule}, life_{life} {
    require_direct_options(call, recipe);
    if (recipe.counts_own_thread()) return;
    if (const int status = KernelCounters{recipe, schedule}.add(nothing())) {
      explain_refused_option(call, recipe, "the set's options", status);
      call.fail(status, "perf_event_open");
    }
  }

  // These two follow the opening of each native event, and the first reading of each run.
  virtual int watch(const perf_event_attr& event) = 0;
  virtual void take_zero() noexcept = 0;

  // The whole of a read. `count` turns the readings into a value for each native event.
  template <class Count>
  int read_with(long long* values, Count count) noexcept {
    if (!life_.is_valid() && !outlives_papi_) return PAPI_ENOEVST;
    if (const int status = witness_ ? witness_->take_reading() : PAPI_OK) return status;
    if (const int status = events_.take_reading()) return status;
    const int status = count(derives_ ? counts_.data() : values);
    if (derives_) derive(values);
    return status;
  }

  int open_witness(const perf_event_attr& event, Schedule schedule) {
    if (witness_) return PAPI_OK;
    witness_ = std::make_unique<KernelCounters>(settings_, schedule);
    witness_->tie_to(events_.cpu());
    return witness_->add(event);
  }

  [[nodiscard]] const KernelReading& witnessed() const noexcept { return witness_->now().front(); }

  // A set that is tied to a CPU is meant to miss the others.
  [[nodiscard]] bool is_tied() const noexcept { return events_.cpu() != Settings::none; }

  static perf_event_attr nothing() noexcept {
    return kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  }

  const Settings settings_;
  KernelCounters events_;
  std::unique_ptr<KernelCounters> witness_;
  std::vector<KernelReading> zero_;  // For each native event.
  MissedTime elsewhere_;

 private:
  struct Summand {
    std::size_t event;
    std::size_t native;
    double weight;
  };

  int open(const Call& call, std::string_view name, const std::string& native) {
    std::optional<perf_event_attr> event = encoding_of(call, native);
    if (!event) fail_not_direct(call, name, "libpfm4 gives no encoding for " + native);
    const Domain domain = domain_to_open(native, happens_in_kernel(*event), settings_.domain);
    event->exclude_user = !domain_includes(domain, Domain::user);
    event->exclude_kernel = !domain_includes(domain, Domain::kernel);
    event->exclude_hv = !domain_includes(domain, Domain::supervisor);
    if (const auto cpu = whole_number(qualifier_of(native, ":cpu="), 10)) {
      events_.tie_to(static_cast<long long>(*cpu));
    }
    natives_.push_back(native);
    counts_.push_back(0);
    zero_.emplace_back();
    const int status = events_.add(*event);
    return status != PAPI_OK ? status : watch(*event);
  }

  // A thread that is born during the opening may or may not inherit its parent's events, and the
  // kernel does not tell. So the opening is done again until it has left no such thread.
  int open_on_every_thread(const Call& call) {
    constexpr int most_tries = 1000;
    const long long process = settings_.attach != Settings::none ? settings_.attach : 0;
    const std::string folder =
        concat({"/proc/", process != 0 ? decimal(process) : "self", "/task"});
    require_own_proc(call);
    int status = PAPI_OK;
    for (int tries = 0; status == PAPI_OK && tries < most_tries; ++tries) {
      const std::vector<int> threads = numbered_entries(folder.c_str());
      status = events_.reopen_on(threads);
      if (status == PAPI_OK && witness_) status = witness_->reopen_on(threads);
      if (status == PAPI_OK && are_all_threads(folder.c_str(), threads)) return PAPI_OK;
      if (lacks_descriptors(1)) status = PAPI_ECOUNT;
    }
    close();  // The program may need the descriptors.
    if (status != PAPI_OK) return status;
    call.fail(PapiErrc::conflict,
              {"opt::all_threads could not list every thread in ", folder, " in ", most_tries,
               " tries. Start the set while no threads are being made"});
  }

  // In the /proc of another PID namespace, all threads would seem to have ended.
  static void require_own_proc(const Site& site) {
    if (access(concat({"/proc/self/task/", decimal(thread_id())}).c_str(), F_OK) == 0) return;
    site.fail(PapiErrc::not_supported, {"opt::all_threads needs a /proc that shows this process's "
                                        "threads. Mount one in its PID namespace"});
  }

  [[gnu::noinline]] void derive(long long* values) const noexcept {
    auto summand = summands_.begin();
    for (std::size_t event = 0; event < size_; ++event) {
      double sum = 0;
      for (; summand != summands_.end() && summand->event == event; ++summand) {
        sum += summand->weight * static_cast<double>(counts_[summand->native]);
      }
      values[event] = static_cast<long long>(sum);
    }
  }

  const SetNumber& life_;
  bool outlives_papi_ = settings_.bypasses_papi;
  std::vector<std::string> natives_;  // Events that have one in common share its counter.
  std::vector<long long> counts_;     // For each of those.
  std::vector<Summand> summands_;     // In the order of the events.
  std::size_t size_ = 0;
  bool derives_ = false;  // Whether the events are other than their natives, one for one.
};

}  // namespace papiary::detail
