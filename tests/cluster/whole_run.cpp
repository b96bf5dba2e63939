// Usage: whole_run SCENARIO PLUGIN
// Programs and jobs that are profiled as a whole. whole_run.py reads their reports.

#include <dlfcn.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string_view>

#include "papiary/papiary.hpp"
#include "support/work.hpp"

namespace {

using papiary::test::sleep_times;
using papiary::test::touch_pages;

void work(long long pages) {
  const auto region = papiary::region();
  touch_pages(pages);
}

void program(std::string_view scenario, const char* plugin) {
  papiary::profile_program();
  papiary::profile_program();
  touch_pages(3000);
  sleep_times(20);
  work(1000);
  reinterpret_cast<void (*)()>(dlsym(dlopen(plugin, RTLD_NOW | RTLD_LOCAL), "plugin_work"))();
  if (scenario == "fork" && fork() == 0) {
    papiary::profile_program();
    work(500);
    std::exit(0);
  }
  wait(nullptr);
  if (scenario == "lose_folder") rename("reports", "moved");
  if (scenario == "change_folder" && chdir("/") != 0) std::abort();
  if (scenario == "exit") {
    [[maybe_unused]] const auto open = papiary::region("open");
    work(500);
    std::exit(3);
  }
}

// A warm-up, inside and outside regions, that is larger than all that follows.
void warm_up_and_reset(bool as_job) {
  if (as_job) MPI_Init(nullptr, nullptr);
  as_job ? papiary::profile_job(MPI_COMM_WORLD) : papiary::profile_program();
  papiary::set_label("mesh", "fine");
  touch_pages(5000);
  auto open = papiary::region("open");
  work(5000);
  sleep_times(100);
  papiary::reset_profile();
  work(1000);
  open.end();
  touch_pages(2000);
  sleep_times(20);
  if (as_job) MPI_Finalize();
}

// The ranks take turns at being slow, so their totals are alike.
void job(std::string_view scenario) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (scenario == "job_with_other_environment" && rank == 1) {
    setenv("PAPIARY_REPORT", "off", 1);
    setenv("PAPI_EVENTS", "NO_SUCH_EVENT", 1);
  }
  if (scenario == "job_with_other_environment" && rank == 0) papiary::profile_program();
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  papiary::profile_job(comm);
  papiary::profile_job(comm);
  MPI_Comm_free(&comm);

  const auto whole = papiary::region("main");
  for (int step = 0; step < 4; ++step) {
    work(250);
    if (step % 2 == rank) sleep_times(50);
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (sum != 2) std::abort();
  }
  int other = -1;
  MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 7, &other, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  if (other != 1 - rank) std::abort();
  papiary::collectively(MPI_COMM_WORLD, [] {});
  static_cast<void>(papiary::reduce({}, MPI_COMM_WORLD));
  MPI_Finalize();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view scenario = argv[1];
  if (scenario == "job_before_init") {
    papiary::profile_job(MPI_COMM_WORLD);
  } else if (scenario.ends_with("reset")) {
    warm_up_and_reset(scenario.starts_with("job"));
  } else if (scenario.starts_with("job")) {
    job(scenario);
  } else {
    program(scenario, argv[2]);
  }
}
