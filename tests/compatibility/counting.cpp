// Release 0.1's papiary/papi.hpp.

#include <array>
#include <atomic>
#include <papiary/papi.hpp>
#include <sstream>

#include "faults.hpp"

namespace {

namespace library = papiary::library;
namespace opt = papiary::opt;
using namespace std::chrono_literals;
using papiary::Component;
using papiary::Counts;
using papiary::Domain;
using papiary::Event;
using papiary::EventSet;
using papiary::Granularity;
using papiary::PapiErrc;
using papiary::PapiError;
using Strings = std::vector<std::string>;

template <class... T>
constexpr bool are_values = ((std::copyable<T> && std::default_initializable<T>) && ...);
static_assert(
    are_values<Counts, papiary::Availability, papiary::EventFit, papiary::SamplerOptions>);
static_assert(std::copyable<Event> && std::copyable<Component> && std::copyable<papiary::Name>);
static_assert(std::movable<EventSet> && std::is_nothrow_move_constructible_v<EventSet>);
static_assert(std::movable<papiary::Overflow> && std::movable<papiary::Sampler>);
static_assert(std::derived_from<PapiError, papiary::Error>);
static_assert(std::derived_from<papiary::Error, std::system_error>);
static_assert(std::is_nothrow_copy_constructible_v<PapiError>);

void errors() {
  using enum PapiErrc;
  // clang-format off
  const std::pair<PapiErrc, int> numbers[] = {
      {invalid_argument, -1}, {no_memory, -2}, {system, -3}, {component, -4}, {counters_lost, -5},
      {bug, -6}, {no_event, -7}, {conflict, -8}, {not_running, -9}, {is_running, -10},
      {no_event_set, -11}, {not_preset, -12}, {no_counters, -13}, {miscellaneous, -14},
      {permission, -15}, {not_initialized, -16}, {no_component, -17}, {not_supported, -18},
      {not_implemented, -19}, {buffer_size, -20}, {invalid_domain, -21}, {bad_qualifier, -22},
      {too_many_events, -23}, {bad_combination, -24}, {component_disabled, -25},
      {delayed_init, -26}, {multiple_passes, -27}, {partially_disabled, -28}, {unknown_cpu, -101},
      {no_descriptors, -102}, {version_mismatch, -103}, {mixed_components, -104},
      {wrong_thread, -105}, {run_too_short, -106}};
  // clang-format on
  for (const auto& [cause, number] : numbers) {
    const PapiError error{cause, "text"};
    require(error.code() == cause && error.code().value() == number);
    require(error.code() == papiary::make_error_condition(cause));
  }
  require(PapiError{bug, "text", here}.where().line() == here.line());

  const auto code = std::make_error_code(std::errc::io_error);
  const papiary::Error error{code, "text"};
  require(error.code() == code && error.message() == "text" && contains(error.what(), "text"));
  require(papiary::Error{code, "text", here}.where().line() == here.line());
}

void names_and_settings() {
  using papiary::Name;
  constexpr Name literal = "a";
  static_assert(literal.text() == "a");
  const std::string text = "a";
  for (const Name name : {Name{text}, Name{std::string_view{text}}}) require(name.text() == "a");
  for (const Name name : {Name{"a", here}, Name{text, here}, Name{std::string_view{text}, here}}) {
    require(name.where().line() == here.line());
  }
  require(papiary::parse_event_list("a, b;c\nd") == Strings{"a", "b", "c", "d"});

  Domain domain = Domain::user;
  domain |= Domain::kernel;
  require(papiary::to_string(domain) == "user+kernel");
  static_assert(papiary::domain_includes(Domain::all, Domain::other | Domain::supervisor));
  require(papiary::to_string(Granularity::thread) == "thread");
  have_type<Granularity>(Granularity::process, Granularity::process_group, Granularity::system,
                         Granularity::all_cpus);
  using papiary::CacheKind, papiary::DataType, papiary::DebugLevel, papiary::DeviceKind;
  using papiary::EventScope, papiary::ItimerClock, papiary::Multiplex;
  have_type<CacheKind>(CacheKind::instruction, CacheKind::data, CacheKind::unified,
                       CacheKind::vector, CacheKind::trace);
  have_type<DataType>(DataType::signed_integer, DataType::unsigned_integer,
                      DataType::floating_point, DataType::unstated);
  have_type<DebugLevel>(DebugLevel::quiet, DebugLevel::verbose, DebugLevel::verbose_and_stop);
  have_type<DeviceKind>(DeviceKind::cpu, DeviceKind::cuda, DeviceKind::rocm);
  have_type<EventScope>(EventScope::thread, EventScope::process, EventScope::node);
  have_type<ItimerClock>(ItimerClock::real, ItimerClock::user, ItimerClock::user_and_kernel);
  have_type<Multiplex>(Multiplex::off, Multiplex::kernel, Multiplex::software);
  static_assert(papiary::AddressRange{.begin = nullptr, .end = nullptr} == papiary::AddressRange{});
  static_assert(papiary::Version{7, 0, 1} <
                papiary::Version{.major = 7, .minor = 2, .revision = 0});
}

void the_library() {
  library::disable_component("perf_event_uncore");
  library::set(opt::debug, papiary::DebugLevel::quiet);
  require(library::get(opt::debug) == papiary::DebugLevel::quiet);
  library::set(opt::multiplex_interval, 20ms, here);
  require(library::get(opt::multiplex_interval, here) == 20ms);
  const papiary::Itimer timer{.clock = papiary::ItimerClock::user_and_kernel, .interval = 10ms};
  library::set(opt::itimer, timer);
  require(library::get(opt::itimer) == timer);
  require(library::get(opt::version).major == PAPI_VERSION_MAJOR(PAPI_VERSION));
  require(library::get(opt::max_cpus) > 0);

  const papiary::HardwareInfo machine = library::get(opt::hardware);
  have_type<std::string>(machine.vendor, machine.model, machine.hypervisor);
  have_type<int>(machine.cpuid_family, machine.cpuid_model, machine.cpuid_stepping, machine.cpus,
                 machine.threads_per_core, machine.cores_per_socket, machine.sockets,
                 machine.numa_nodes, machine.min_mhz, machine.max_mhz);
  have_type<bool>(machine.virtualized);
  for (const papiary::CacheInfo& cache : machine.caches) {
    have_type<int>(cache.level, cache.bytes, cache.line_bytes, cache.associativity);
    have_type<papiary::CacheKind>(cache.kind);
  }
  for (const papiary::TlbInfo& tlb : machine.tlbs) {
    have_type<int>(tlb.level, tlb.entries, tlb.page_bytes, tlb.associativity);
    have_type<papiary::CacheKind>(tlb.kind);
  }
  const papiary::AddressMap program = library::get(opt::executable);
  require(!program.name.empty());
  have_type<papiary::AddressRange>(program.text, program.data, program.bss);
  const papiary::PreloadInfo preload = library::get(opt::preload);
  require(preload.preload_variable == "LD_PRELOAD" && preload.path_variable == "LD_LIBRARY_PATH");
  have_type<char>(preload.preload_separator, preload.path_separator);

  const papiary::MemoryUsage memory = papiary::memory_usage();
  require(memory.page_size == getpagesize() && papiary::memory_usage(here).resident > 0);
  have_type<long long>(memory.size, memory.resident, memory.peak_resident, memory.shared,
                       memory.text, memory.library, memory.heap, memory.stack, memory.locked);
}

template <class Clock>
void a_clock() {
  static_assert(std::chrono::is_clock_v<Clock> && !Clock::is_steady);
  static_assert(std::same_as<typename Clock::duration, std::chrono::nanoseconds>);
  const typename Clock::time_point before = Clock::now();
  work();
  require(Clock::now(here) >= before);
}

void the_components() {
  const Component cpu = Component::cpu();
  require(cpu.index() == 0 && cpu.name() == "perf_event" && cpu.name(here) == "perf_event");
  require(cpu == Component{0} && cpu == Component{0, here} && cpu == Component{"perf_event"});
  require(papiary::components()[0] == cpu && papiary::components(here)[0] == Component::cpu(here));
  require(cpu.enabled() == cpu.disabled_reason().empty());
  require(cpu.enabled(here) == cpu.disabled_reason(here).empty());
  require(thrown_by<PapiError>([] { return Component{"none"}; }).code() == PapiErrc::no_component);

  const papiary::ComponentInfo info = cpu.get(opt::component_info);
  require(info.name == "perf_event");
  have_type<std::string>(info.short_name, info.description, info.version, info.support_version,
                         info.kernel_version);
  have_type<Strings>(info.pmus);
  have_type<int>(info.preset_events, info.native_events, info.overflow_signal);
  have_type<Domain>(info.domains);
  have_type<std::vector<Granularity>>(info.granularities);
  have_type<bool>(info.hardware_overflow, info.precise_overflow, info.kernel_multiplex,
                  info.fast_read, info.attach, info.cpu, info.inherit);
}

void options_of_a_component() {
  const Component cpu = Component::cpu();
  cpu.set(opt::default_domain, Domain::user);
  cpu.set(opt::default_granularity, Granularity::thread, here);
  papiary::ScopedOption<Domain> first = cpu.scoped(opt::default_domain, Domain::user);
  const auto moved = std::move(first);
  const auto second = cpu.scoped(opt::default_granularity, Granularity::thread, here);
  require(cpu.get(opt::default_domain) == Domain::user);
  require(cpu.get(opt::default_granularity, here) == Granularity::thread);
  have_type<int>(cpu.get(opt::max_hardware_counters), cpu.get(opt::max_multiplex_counters));
  have_type<std::vector<papiary::AddressMap>>(cpu.get(opt::shared_libraries));
}

void events() {
  const Event event{faults};
  require(event.name() == faults && papiary::Name{event}.text() == faults);
  require(papiary::Name{event, here}.where().line() == here.line());
  require(Event{event.code()} == Event{event.code(here), here});
  require(event.component() == Component::cpu() && event.component(here).index() == 0);
  require(event.scope() == papiary::EventScope::thread && !event.instant());
  require(thrown_by<PapiError>([] { return Event{"NO_SUCH"}; }).code() == PapiErrc::no_event);

  const papiary::EventInfo info = papiary::describe(event);
  require(info.name == faults && info.data_type == event.data_type());
  require(info.scope == event.scope() && info.instant == event.instant());
  have_type<std::string>(info.description, info.units, info.derivation, info.formula);
  have_type<Strings>(info.terms);
  const papiary::QualifierInfo qualifier = papiary::qualifiers(faults).at(0);
  have_type<std::string>(qualifier.name, qualifier.description);
  have_type<bool>(qualifier.takes_value);
  require(papiary::presets().size() == papiary::presets(here).size());
  have_type<std::vector<papiary::EventInfo>>(papiary::native_events(Component::cpu()),
                                             papiary::native_events(Component::cpu(), here));

  require(papiary::Availability{} && papiary::probe(faults).reason().empty());
  const Strings names{faults, "NO_SUCH"};
  for (const papiary::EventFit& fit :
       {papiary::fit_events({faults, "NO_SUCH"}), papiary::fit_events({faults, "NO_SUCH"}, here),
        papiary::fit_events(names), papiary::fit_events(names, here)}) {
    require(fit.sets == std::vector<std::vector<Event>>{{event}});
    const papiary::UnavailableEvent& missing = fit.unavailable.at(0);
    require(missing.name == "NO_SUCH" && missing.availability.code() == PapiErrc::no_event);
  }
}

void making_sets() {
  const Strings names{faults, task_clock};
  const std::vector events{Event{faults}, Event{task_clock}};
  require(EventSet{}.size() == 0 && EventSet{}.native_handle() == PAPI_NULL);
  require(EventSet(faults).size() == 1 && EventSet{names[0]}.size() == 1);
  require(EventSet{events[0]}.size() == 1);
  require(EventSet{faults, task_clock}.events() == events);
  require(EventSet({faults, task_clock}, here).size() == 2);
  require(EventSet{names}.size() == 2 && EventSet(events, here).size() == 2);
  require(EventSet{Component::cpu()}.size() == 0 && EventSet(Component::cpu(), here).size() == 0);

  EventSet set;
  set = EventSet{task_clock};
  set.add(faults);
  set.remove(task_clock);
  const std::span<const Event> left = set.events();
  require(left.size() == 1 && left[0] == events[0]);
  have_type<int>(set.native_handle());

  set.set(opt::domain, Domain::user);
  set.set(opt::granularity, Granularity::thread, here);
  set.set(opt::inherit, false);
  set.set(opt::multiplex, papiary::Multiplex::off);
  set.set(opt::attach, std::nullopt);
  set.set(opt::cpu, std::nullopt);
  require(set.get(opt::domain) == Domain::user && !set.get(opt::inherit, here));
  require(set.get(opt::granularity) == Granularity::thread);
  require(set.get(opt::multiplex) == papiary::Multiplex::off);
  have_type<std::optional<pid_t>>(set.get(opt::attach));
  have_type<std::optional<unsigned>>(set.get(opt::cpu));
}

void counting() {
  EventSet set{faults};
  const Counts counts = set.measure(work);
  require(counts.size() == 1 && is_work(counts[0]) && counts[faults] == counts[0]);
  have_type<long long>(counts[0], counts[Event{faults}], counts.as<long long>(0, here));
  require(is_work(counts.as<double>(faults)) && is_work(counts.as<unsigned long long>(0)));
  have_type<std::span<const long long>>(counts.raw());
  have_type<std::span<const Event>>(counts.events());
  have_type<std::vector<long long>>(Counts{}.raw());
  have_type<std::vector<Event>>(Counts{}.events());
  std::ostringstream text;
  text << counts;
  require(contains(text.str(), std::to_string(counts[0])));
  require(is_work(set.measure([] { return work(), 1; }, here)[0]));

  set.start();
  work();
  std::array<long long, 1> raw{};
  std::error_code error;
  set.read(raw);
  set.read(raw, here);
  set.read(raw, error);
  static_assert(noexcept(set.read(raw, error)));
  require(set.running() && !error && is_work(raw[0]));
  require(is_work(set.read()[0]) && is_work(set.read(here)[0]));
  const auto [stamped, cycles] = papiary::read_timestamped(set);
  require(is_work(stamped[0]) && cycles > 0);
  const papiary::TimestampedCounts later = papiary::read_timestamped(set, here);
  require(is_work(later.counts[0]) && later.cycles > 0);
  have_type<long long>(papiary::read_timestamped(set, raw),
                       papiary::read_timestamped(set, raw, here));

  Counts totals;
  set.accumulate(totals);
  set.accumulate(totals, here);
  set.accumulate(raw);
  set.accumulate(raw, here);
  require(is_work(totals[0]) && is_work(raw[0]));
  work();
  set.reset();
  set.reset(here);
  work();
  require(is_work(set.stop()[0]) && !set.running());
  set.start(here);
  work();
  require(is_work(set.stop(here)[0]));
  require(thrown_by<PapiError>([&] { return set.read(); }).code() == PapiErrc::not_running);
}

void overflow_and_sampling() {
  std::atomic<int> calls{0};
  const auto handler = [&](const papiary::OverflowSample& sample) noexcept {
    have_type<Event>(sample.event);
    have_type<const void*>(sample.address);
    ++calls;
  };
  {
    EventSet set{faults};
    const papiary::Overflow overflow{set, faults, 400, handler};
    set.measure(work);
    require(calls == 2);
  }
  {
    EventSet set{faults};
    const papiary::Overflow overflow{set, faults, 400, handler, papiary::OverflowMode::software};
  }
  const papiary::SamplerOptions options{.ranges = {library::get(opt::executable).text},
                                        .bucket_bytes = 32,
                                        .mode = papiary::OverflowMode::hardware};
  for (const bool with_options : {false, true}) {
    EventSet set{faults};
    const auto sampler = with_options ? papiary::Sampler{set, faults, 400, options}
                                      : papiary::Sampler{set, faults, 400};
    set.measure(work);
    long long samples = sampler.outside();
    for (const papiary::SampleBucket& bucket : sampler.histogram()) {
      have_type<papiary::AddressRange>(bucket.range);
      samples += bucket.samples;
    }
    require(samples == 2);
  }
}

// Compiled and not run, since few machines allow them all.
[[maybe_unused]] void where_the_machine_allows(EventSet& set) {
  set.set(opt::attach, getpid());
  set.set(opt::cpu, 0);
  set.set(opt::data_range, papiary::AddressRange{});
  set.set(opt::instruction_range, {nullptr, nullptr});
  have_type<int>(library::get(opt::clock_rate));
  have_type<long long>(papiary::virtual_cycles(), papiary::virtual_cycles(here));
  have_type<std::vector<papiary::DeviceGroup>>(papiary::devices(here));
  for (const papiary::DeviceGroup& group : papiary::devices()) {
    have_type<papiary::DeviceKind>(group.kind);
    have_type<std::string>(group.vendor, group.status);
    for (const papiary::Device& device : group.devices) {
      have_type<std::string>(device.name);
      have_type<std::map<std::string, long long>>(device.attributes);
    }
  }
}

}  // namespace

int main() {
  errors();
  names_and_settings();
  the_library();
  a_clock<papiary::RealClock>();
  a_clock<papiary::VirtualClock>();
  require(papiary::real_cycles() > 0 && papiary::real_cycles(here) > 0);
  the_components();

  const bool counts = can_count();
  if (counts) {
    options_of_a_component();
    events();
    making_sets();
    counting();
    overflow_and_sampling();
  }

  library::shutdown();
  library::shutdown(here);
  require(thrown_by<PapiError>([] { return Event{faults}; }).code() == PapiErrc::not_initialized);
  return counts ? EXIT_SUCCESS : 77;
}
