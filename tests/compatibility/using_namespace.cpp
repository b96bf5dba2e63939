// Release 0.1's profiler, reports and reduce, on 2 ranks. Names that papiary gains must not make
// this program's unqualified ones ambiguous.

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <papiary/papiary.hpp>
#include <sstream>

#include "faults.hpp"

using namespace papiary;
using namespace std;

namespace {

static_assert(movable<Profiler> && is_nothrow_move_constructible_v<Region>);
static_assert(regular<Report> && regular<Metric> && regular<RegionResult>);
static_assert(regular<Problem> && regular<Statistic>);

Report report_of(const Profiler& profiler) {
  {
    Region first = profiler.region("outer");
    const Region outer = std::move(first);
    const auto region = outer.region("inner");
    work();
  }
  return profiler.report();
}

void names_of_others() {
  const array values{1, 2, 3};
  require(reduce(values.begin(), values.end()) == 6 && count(values.begin(), values.end(), 2) == 1);
  require(to_string(1) == "1" && to_string(Domain::user) == "user");
  require(min(1, 2) == 1 && max(1, 2) == 2 && get<0>(values) == 1 && size(values) == 3);
  require(time(nullptr) > 0 && clock() >= 0 && read(-1, nullptr, 0) == -1);
  require(make_error_condition(errc::io_error) != make_error_condition(PapiErrc::system));
  require(library::get(opt::max_cpus) > 0);
}

void values() {
  const Statistic statistic{.sum = 4, .min = 1, .max = 3, .max_at = 1, .contributors = 2};
  require(statistic.mean() == 2 && statistic.imbalance() == 1.5);
  require(statistic == Statistic{4, 1, 3, 1, 2});
  const Metric metric{.name = "name",
                      .units = "s",
                      .scope = EventScope::node,
                      .instant = true,
                      .domain = Domain::user,
                      .multiplexed = true,
                      .overhead = 1.5,
                      .overhead_subtracted = true};
  require(metric != Metric{});
  const RegionResult row{.name = "name", .depth = 1, .open = true, .statistics = {statistic, {}}};
  require(row != RegionResult{});
  require(Problem{.message = "text", .first = 1, .count = 2} != Problem{});

  have_type<vector<Metric>>(Report{}.metrics());
  have_type<vector<RegionResult>>(Report{}.regions());
  have_type<vector<Problem>>(Report{}.problems());
  have_type<vector<string>>(Report{}.notes());
}

void time_alone() {
  const Profiler unadorned;
  const Report report = report_of(unadorned);
  require(report.over() == StatisticsOver::threads && report.participants() == 1);
  require(report.metrics().at(0).name == "calls" && report.metrics().at(1).name == "time");
  require(report.regions().at(1).name == "inner" && report.regions().at(1).depth == 1);
  require(report.problems().empty());
  have_type<vector<string>>(report.notes());
  require(report.find("outer", "calls")->sum == 1 && !report.find("inner", "calls"));
  require(report.find({"outer", "inner"}, "time")->sum > 0);
  require(report.find(vector<string>{"outer", "inner"}, "calls")->sum == 1);

  const ProfilerOptions options{.domain = nullopt,
                                .multiplex = Multiplex::off,
                                .skip_unavailable = true,
                                .subtract_overhead = false};
  require(report_of(Profiler{here}).regions().size() == 2);
  require(report_of(Profiler{options}).regions().size() == 2);
  require(report_of(Profiler{options, here}).regions().size() == 2);
  require(!report_of(Profiler{{"NO_SUCH"}, {.skip_unavailable = true}}).problems().empty());
  require(report_of(Profiler::disabled()).regions().empty());
}

void formats() {
  const Report report = report_of(Profiler{});
  const auto writes = [](string_view part, auto write) {
    ostringstream out;
    write(out);
    return contains(out.view(), part);
  };
  require(writes("inner", [&](ostream& out) { write_table(out, report); }));
  require(writes("inner", [&](ostream& out) { write_table(out, report, here); }));
  require(writes(R"("inner")", [&](ostream& out) { write_json(out, report); }));
  require(writes(R"("inner")", [&](ostream& out) { write_json(out, report, here); }));
  require(writes("outer/inner", [&](ostream& out) { write_csv(out, report); }));
  require(writes("outer/inner", [&](ostream& out) { write_csv(out, report, here); }));
  require(writes("outer;inner ", [&](ostream& out) { write_folded(out, report); }));
  require(writes("inner 1\n", [&](ostream& out) { write_folded(out, report, "calls"); }));
  require(writes("inner 1\n", [&](ostream& out) { write_folded(out, report, "calls", here); }));
}

void over_ranks() {
  const Report own = report_of(Profiler{});
  const Report all = reduce(own, MPI_COMM_WORLD);
  require(all.over() == StatisticsOver::ranks && all.participants() == 2);
  require(all.find("outer", "calls") == Statistic{2, 1, 1, 0, 2});
  require(all == reduce(own, MPI_COMM_WORLD, here));
}

void with_events() {
  const auto counts = [](const Profiler& profiler) {
    return is_work(report_of(profiler).find({"outer", "inner"}, faults).value().sum);
  };
  const ProfilerOptions options{.domain = Domain::user};
  const vector<string> names{faults, task_clock};
  require(counts(Profiler{faults, task_clock}));
  require(counts(Profiler{{faults, task_clock}, options}));
  require(counts(Profiler{{faults, task_clock}, options, here}));
  require(counts(Profiler(faults)));
  require(counts(Profiler(faults, options)));
  require(counts(Profiler{Event{faults}}));
  require(counts(Profiler{names}));
  require(counts(Profiler{names, options}));
  require(counts(Profiler{names, options, here}));

  setenv("PAPI_EVENTS", "perf::TASK-CLOCK,perf::PAGE-FAULTS", 1);
  unsetenv("PAPI_MULTIPLEX");
  require(counts(Profiler::from_environment()));
  require(counts(Profiler::from_environment({.skip_unavailable = true})));
  require(counts(Profiler::from_environment(options, here)));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  names_of_others();
  values();
  time_alone();
  formats();
  over_ranks();
  const bool counts = can_count();
  if (counts) with_events();
  MPI_Finalize();
  return counts ? EXIT_SUCCESS : 77;
}
