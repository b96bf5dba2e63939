#pragma once

// Opens the events of direct counters. Unlike reading them, this needs PAPI's library, which knows
// the events' names and codes.

#include <papi.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/domains.hpp"
#include "papiary/papi/detail/names/terms.hpp"
#include "papiary/papi/detail/runtime/files.hpp"
#include "papiary/papi/detail/sets/configure.hpp"
#include "papiary/papi/detail/sets/direct_counters.hpp"

namespace papiary::detail {

// For one of the native events of the event `name`, in a set of that domain.
inline perf_event_attr attributes_of(const Call& call, std::string_view name,
                                     const std::string& native, Domain of_set) {
  std::optional<perf_event_attr> event = encoding_of(call, native);
  if (!event) fail_not_direct(call, name, "libpfm4 gives no encoding for " + native);
  const Domain domain = domain_to_open(native, happens_in_kernel(*event), of_set);
  event->exclude_user = !domain_includes(domain, Domain::user);
  event->exclude_kernel = !domain_includes(domain, Domain::kernel);
  event->exclude_hv = !domain_includes(domain, Domain::supervisor);
  return *event;
}

// `Reader` is a kind of `DirectCounters`.
template <class Reader>
class DirectOpener final : public Reader {
 public:
  // `life` is the handle's number in PAPI.
  DirectOpener(const Call& call, const Recipe& recipe, const SetNumber& life)
      : Reader{recipe, life} {
    require_direct_options(call, recipe);
    if (recipe.counts_own_thread()) return;
    if (const int status = KernelCounters{recipe, Reader::schedule}.add(Reader::nothing())) {
      explain_refused_option(call, recipe, "the set's options", status);
      call.fail(status, "perf_event_open");
    }
  }

  int add(const Call& call, const Event& event) override {
    const EventRecord& record = record_of(event);
    const std::vector<Term> terms = terms_of(call, record);
    if (terms.empty() && papi_lacks_cpu()) fail_unknown_cpu(call, record.name);
    if (terms.empty()) return PAPI_ENOEVNT;
    for (const Term& term : terms) {
      std::size_t native = 0;
      while (native < natives_.size() && natives_[native] != term.native) ++native;
      const int status = native < natives_.size() ? PAPI_OK : open(call, record.name, term.native);
      if (status != PAPI_OK) return status;
      this->add_summand({size_, native, term.weight});
    }
    ++size_;
    return PAPI_OK;
  }

  int prepare(const Call& call) override {
    return settings_.all_threads ? open_on_every_thread(call) : PAPI_OK;
  }

 private:
  using Reader::events_, Reader::settings_, Reader::witness_;

  int open(const Call& call, std::string_view name, const std::string& native) {
    const perf_event_attr event = attributes_of(call, name, native, settings_.domain);
    if (const auto cpu = whole_number(qualifier_of(native, ":cpu="), 10)) {
      events_.tie_to(static_cast<long long>(*cpu));
    }
    natives_.push_back(native);
    const int status = events_.add(event);
    return status != PAPI_OK ? status : this->watch(event);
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
    this->close();  // The program may need the descriptors.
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

  std::vector<std::string> natives_;  // Events that have one in common share its counter.
  std::size_t size_ = 0;
};

}  // namespace papiary::detail
