// Tells what works on this machine, and gives each cause once for all that does not.

#include "doctor.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <papiary/papi.hpp>
#include <papiary/profile/detail/events/event_groups.hpp>
#include <utility>

#include "sampling/sampler.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace papiary::detail;
using papiary::PapiErrc;
using papiary::PapiError;

using Failure = std::optional<PapiError>;

Failure failure_of_counting(const char* event) try {
  papiary::EventSet{event}.measure([] {});
  return std::nullopt;
} catch (const PapiError& error) {
  return error;
}

PapiError refusal(std::string_view reason) {
  return {PapiErrc::not_supported, concat({"doctor: ", reason})};
}

// Sampling opens a software event, so what forbids those is its cause too.
Failure failure_of_sampling(const Failure& of_software_events) {
  const Sampler sampler{getpid(), ""};
  if (sampler.is_on()) return std::nullopt;
  if (sampler.problem().empty()) return refusal("PAPIARY_SAMPLE switches it off");
  return of_software_events.value_or(refusal(sampler.problem()));
}

// For a group that gives nothing: of its metrics' failures, the one that tells most.
PapiError failure_of_group(std::string_view group, const GroupTrial& trial) {
  const auto open = [](const Words& events) { const papiary::Profiler opened{events}; };
  Failure chosen;
  std::string_view previous;  // `choose_ratio` tries all rows of one name.
  for (const Ratio& ratio : ratio_table) {
    if (!is_in_group(ratio, group) || std::exchange(previous, ratio.name) == ratio.name) continue;
    const Failure failure = choose_ratio({"doctor", {}}, ratio.name, open);
    if (failure && (!chosen || weight_of(*failure) > weight_of(*chosen))) chosen = failure;
  }
  return chosen.value_or(refusal(trial.lacks.empty() ? "it gives no metric" : trial.lacks.front()));
}

// The MPI names itself, which also shows that the loader finds it here. That needs no MPI_Init.
std::string own_mpi() {
  const std::string path = wrappers_library();
  if (access(path.c_str(), F_OK) != 0) return "Built without MPI, so it times no MPI calls";
  void* const wrappers = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const ask = wrappers != nullptr ? dlsym(wrappers, "PMPI_Get_library_version") : nullptr;
  if (ask == nullptr) return concat({"Built for an MPI that cannot be loaded here: ", dlerror()});
  std::string version(65'536, '\0');  // Far above any MPI_MAX_LIBRARY_VERSION_STRING.
  int size = 0;
  reinterpret_cast<int (*)(char*, int*)>(ask)(version.data(), &size);
  version.resize(std::min(version.find_first_of(",\n"), version.find('\0')));
  std::string name;
  for (const ListEntry& word : split_list(version)) add_to_list(name, " ", word.text);
  return concat({"Built for ", name, ", and times the calls of that MPI alone"});
}

class Summary {
 public:
  void add(std::string feature, const Failure& failure) {
    if (!failure) return working_.push_back(std::move(feature));
    const auto is_same = [&](const Cause& known) { return have_one_cause(known.error, *failure); };
    auto cause = std::ranges::find_if(causes_, is_same);
    if (cause == causes_.end()) cause = causes_.insert(cause, {*failure, {}});
    cause->features.push_back(std::move(feature));
  }

  void print() const {
    print_wrapped("Works:          ",
                  working_.empty() ? "nothing but times" : in_a_list(working_, ", "));
    for (const Cause& cause : causes_) {
      print_wrapped("Does not work:  ", in_a_list(cause.features, ", "));
      print_wrapped("  because:      ", reason_of(cause.error));
    }
  }

 private:
  struct Cause {
    PapiError error;
    Words features;
  };

  Words working_;
  std::vector<Cause> causes_;
};

Summary try_all() {
  Summary summary;
  const Failure software = failure_of_counting("perf::TASK-CLOCK");
  const Failure hardware = failure_of_counting("PAPI_TOT_INS");
  summary.add("hardware counters", hardware);
  summary.add("software events", software);
  summary.add("sampling", failure_of_sampling(software));
  for (const char* const group : event_groups) {
    const GroupTrial trial = try_group(group);
    if (trial.gives.empty()) {
      // A newer PAPI would not help while the counters themselves are out of reach.
      const PapiError own = failure_of_group(group, trial);
      summary.add(concat({"group ", group}),
                  own.code() == PapiErrc::unknown_cpu ? hardware.value_or(own) : own);
    } else {
      summary.add(concat({"group ", group, " (", trial.gives, ")"}), std::nullopt);
    }
  }
  return summary;
}

}  // namespace

void doctor(Verbosity verbosity) {
  const papiary::HardwareInfo machine = papiary::library::get(papiary::opt::hardware);
  std::cout << "PAPI " << papiary::library::get(papiary::opt::version) << " on " << machine.cpus
            << " x " << machine.model << (machine.virtualized ? ", in a virtual machine\n" : "\n");
  print_wrapped("", own_mpi());
  if (const std::string forced = forced_pmu_remark(""); !forced.empty()) print_wrapped("", forced);
  if (papi_lacks_cpu()) print_wrapped("", direct_counting_remark());
  std::cout << '\n';
  try_all().print();
  if (verbosity == Verbosity::details) return print_details();
  std::cout << "\n`papiary doctor --details` lists every group, component and event.\n";
}

}  // namespace command
