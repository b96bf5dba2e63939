// What release 0.2 added to papiary.hpp, with cluster/mpi_regions.hpp and format.hpp. Two ranks.

#include <array>
#include <chrono>
#include <iterator>
#include <map>
#include <papiary/cluster/mpi_regions.hpp>
#include <papiary/format.hpp>
#include <papiary/omp.hpp>
#include <papiary/papiary.hpp>
#include <ranges>
#include <set>
#include <sstream>
#include <unordered_set>

#include "../faults.hpp"

using namespace papiary;
using std::optional, std::string, std::vector;
using Path = vector<string>;
using Texts = std::map<string, string>;

namespace {

string printed(const auto& value) {
  std::ostringstream out;
  out << value;
#ifdef __cpp_lib_format
  require(std::format("{}", value) == out.str());
#endif
  return out.str();
}

string written(auto write) {
  std::ostringstream out;
  write(out);
  return out.str();
}

using DomainTag = OptionTag<OptionScope::event_set, Domain, OptionAccess::read_write>;
static_assert(std::same_as<decltype(opt::domain), const DomainTag>);
static_assert(std::same_as<DomainTag::value_type, Domain>);
static_assert(DomainTag::scope == OptionScope::event_set);
static_assert(DomainTag::access == OptionAccess::read_write);
static_assert(std::same_as<decltype(opt::version),
                           const OptionTag<OptionScope::library, Version, OptionAccess::read>>);
static_assert(opt::default_domain.scope == OptionScope::component);
static_assert(opt::data_range.access == OptionAccess::write);
static_assert(ReadableOption<decltype(opt::version)> && !WritableOption<decltype(opt::version)>);
static_assert(WritableOption<decltype(opt::data_range)> &&
              !ReadableOption<decltype(opt::data_range)>);
static_assert(ValueFor<bool, bool> && !ValueFor<int, bool>);
static_assert(CountType<long long> && CountType<unsigned long long> && CountType<double>);
static_assert(NameRange<Path> && NameRange<vector<Event>> && !NameRange<vector<int>>);
static_assert(MpiErrorType<MpiError> && !MpiErrorType<std::runtime_error>);
static_assert(ListableException<std::runtime_error> && !ListableException<int>);
static_assert(std::ranges::forward_range<Counts> && std::forward_iterator<Counts::Iterator>);
static_assert(std::movable<AnnotationGuard> && std::copyable<Comparison>);
static_assert(std::semiregular<RepeatedCounts> && std::regular<MetricChange>);
static_assert(std::totally_ordered<Event>);

void values() {
  Domain both = Domain::user | Domain::kernel;
  require((both & Domain::user) == Domain::user && (both &= Domain::kernel) == Domain::kernel);

  require(printed(Domain::user) == "user" && printed(Granularity::thread) == "thread");
  require(printed(Multiplex::off) == "off" && printed(DeviceKind::cuda) == "cuda");
  require(printed(DataType::signed_integer) == "signed_integer");
  require(printed(EventScope::node) == "node" && printed(ItimerClock::real) == "real");
  require(printed(DebugLevel::quiet) == "quiet" && printed(CacheKind::data) == "data");
  require(printed(OptionScope::library) == "library" && printed(OptionAccess::read) == "read");
  require(printed(OverflowMode::software) == "software");
  require(printed(StatisticsOver::ranks) == "ranks" && !printed(PapiErrc::no_event).empty());
}

struct MeshError : std::runtime_error {
  using runtime_error::runtime_error;
};

void failures(int rank) {
  abort_job_on_hang(std::chrono::minutes{10});
  abort_job_on_hang(std::chrono::duration<double>{600}, here);

  const auto step = [&] {
    if (rank == 1) throw MeshError{"bad mesh"};
  };
  thrown_by<MeshError>([&] { collectively<MeshError>(MPI_COMM_WORLD, step); });
  thrown_by<MeshError>([&] { collectively<MpiError, MeshError>(MPI_COMM_WORLD, step, here); });
  require(collectively<MeshError>(MPI_COMM_WORLD, [] { return 7; }) == 7);

  DeferredFailure failure;
  require(failure.attempt(step) == (rank == 0));
  require(thrown_by<CollectiveError>([&] { failure.check(MPI_COMM_WORLD); }).origin_rank() == 1);
  failure.attempt(step);
  thrown_by<MeshError>([&] { failure.check<MeshError>(MPI_COMM_WORLD, here); });
  failure.check(MPI_COMM_WORLD, here);

  const MpiErrorRegistry registry{"solver"};
  require(registry.to_code([] { throw MeshError{"bad mesh"}; }) != MPI_SUCCESS);
  have_type<string>(last_error_message());
  require(contains(last_error_message(), "bad mesh"));
}

/// With `visits` calls of solve/sweep.
Report recorded(int visits) {
  const Profiler profiler;
  const AnnotationGuard guard = profiler.collect_annotations();
  profiler.region("warm-up").end();
  profiler.reset();

  Region solve = region("solve");
  for (int i = 0; i < visits; ++i) {
    begin_region("sweep");
    end_region("sweep");
  }
  require(profiler.report_so_far().find("solve", "calls").value().sum == 1);
  solve.end();
  team_region(profiler, "team").end();
  MPI_Barrier(MPI_COMM_WORLD);
  return profiler.report();
}

void reports() {
  Report report = recorded(3);
  require(!report.find("warm-up", "calls") && report.find("team", "calls"));
  require(report.find("MPI_Barrier", "calls").value().sum == 1);
  for (const char* metric : {"thread_time", "thread_imbalance", "longest_visit"}) {
    require(report.find("solve", metric).has_value());
  }
  have_type<optional<double>>(report.self("solve", "time"));
  require(report.self("solve", "time").has_value());
  require(report.self({"solve", "sweep"}, "time") == report.self(Path{"solve", "sweep"}, "time"));
  have_type<optional<Statistic>>(report.run_time(), report.mpi_share());
  require(report.run_time() && report.mpi_share());

  report.set_label("mesh", string{"fine"});
  static_assert(std::same_as<decltype(report.facts()), const Texts&>);
  static_assert(std::same_as<decltype(report.labels()), const Texts&>);
  static_assert(std::same_as<decltype(Report{}.facts()), Texts>);
  static_assert(std::same_as<decltype(Report{}.labels()), Texts>);
  require(report.labels().at("mesh") == "fine" && Report{report}.labels() == report.labels());
  require(report.facts().contains("host") && Report{report}.facts() == report.facts());

  const Formula twice{.name = "twice",
                      .units = "calls",
                      .inputs = {"calls"},
                      .compute = [](std::span<const double> inputs) { return 2 * inputs[0]; }};
  have_type<std::function<double(std::span<const double>)>>(twice.compute);
  require(derive(report) == report && derive(report, twice) == derive(report, twice, here));
  require(derive(report, twice).find({"solve", "sweep"}, "twice").value().sum == 6);

  const TableOptions options{.flat = true, .top = 9};
  have_type<std::size_t>(options.top);
  require(printed(report) == written([&](auto& out) { write_table(out, report, {}); }));
  for (const string& text : {written([&](auto& out) { write_table(out, report, options); }),
                             written([&](auto& out) { write_table(out, report, options, here); }),
                             written([&](auto& out) { write_html(out, report); }),
                             written([&](auto& out) { write_html(out, report, here); })}) {
    require(contains(text, "sweep"));
  }
}

void comparisons() {
  const Comparison comparison = compare(recorded(2), recorded(3));
  const MetricChange grown{.path = {"solve", "sweep"}, .metric = "calls", .before = 2, .after = 3};
  have_type<optional<double>>(grown.before, grown.after, grown.relative());
  require(grown.relative() == 0.5 && std::ranges::count(comparison.changes(), grown) == 1);
  require(comparison.regressions("calls", 0.05, 0) == vector{grown});
  require(comparison.regressions("calls", 0.75).empty());
  have_type<vector<Path>>(comparison.added(), comparison.removed());
  require(compare({}, recorded(1)).added() == compare(recorded(1), {}).removed());
  require(contains(written([&](auto& out) { write_table(out, comparison); }), "sweep"));
  require(contains(written([&](auto& out) { write_table(out, comparison, here); }), "sweep"));
}

void counts() {
  const Event event{faults};
  require(printed(event) == event.name() && (event <=> event) == 0);
  require(std::set{event, Event{task_clock}}.size() == 2);
  require(std::unordered_set{event, Event{faults}}.size() == 1);

  EventSet set{faults};
  set.start();
  const Counts before = set.read();
  work();
  const Counts spent = set.stop() - before;
  require(spent == Counts{spent} && spent != before && std::ranges::distance(spent) == 1);
  have_type<Counts::Iterator>(spent.begin(), spent.end());
  have_type<std::pair<Event, double>>(*spent.begin());
  for (const auto& [counted, value] : spent) require(counted == event && is_work(value));
  require(contains(printed(spent), event.name()));
}

void repeats() {
  static_assert(RepeatOptions{}.repeats == 100);
  const RepeatOptions few{.repeats = 3};
  const Path names{faults};
  for (const RepeatedCounts& each :
       {measure_repeatedly(faults, work, few), measure_repeatedly({faults, task_clock}, work, few),
        measure_repeatedly({faults}, work, few, here), measure_repeatedly(names, work, few),
        measure_repeatedly(names, work, few, here)}) {
    have_type<double>(each.min(faults), each.median(faults), each.max(faults));
    require(is_work(each.median(faults)) && each.min(faults) <= each.max(faults));
    have_type<std::span<const Event>>(each.events());
    have_type<vector<Event>>(RepeatedCounts{each}.events());
    require(contains(printed(each), each.events().front().name()));
  }
  const auto nothing = [] {};
  require(measure_repeatedly(faults, nothing).median(faults) == 0);
  require(measure_repeatedly({faults}, nothing).median(faults) == 0);
  require(measure_repeatedly(names, nothing).median(faults) == 0);
}

// Rank 0 prints the report in MPI_Finalize.
void whole_run() {
  setenv("PAPIARY_REPORT", "stdout", 1);
  setenv("PAPI_EVENTS", "NONE", 1);
  static_assert(noexcept(profile_program()) && noexcept(profile_job(MPI_COMM_WORLD)));
  const ProfilerOptions options{.skip_unavailable = true};
  profile_program();
  profile_program(options);
  profile_program(options, here);
  profile_job(MPI_COMM_WORLD);
  profile_job(MPI_COMM_WORLD, options);
  profile_job(MPI_COMM_WORLD, options, here);
  region("the whole run").end();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  values();
  failures(rank);
  reports();
  comparisons();
  const bool counting = can_count();
  if (counting) {
    counts();
    repeats();
  }
  whole_run();
  MPI_Finalize();
  return counting ? EXIT_SUCCESS : 77;
}
