// Jobs in which rank 1 fails and the other ranks come late or never. `expect-output` judges what
// they print and how they end. Usage: lone_failures SCENARIO [ARGUMENT...]

#include <mpi.h>
#include <pthread.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "papiary/mpi.hpp"

namespace {

using namespace std::chrono_literals;
using papiary::collectively;
using papiary::DeferredFailure;

int rank = 0;
std::vector<std::string> arguments;

// The function of MPI that is to fail on rank 1, after so many calls that succeed.
std::string failing_call;
int successes_left = 0;

bool fails(std::string_view call) { return call == failing_call && successes_left-- == 0; }

void throw_on_rank_1() {
  if (rank == 1) throw std::runtime_error{"no mesh"};
}

void receive_from(int other) {
  MPI_Recv(nullptr, 0, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

template <class Function>
void expect_all_to_throw(Function function) {
  try {
    function();
    std::cerr << "FAILED: nothing was thrown\n";
  } catch (const papiary::CollectiveError& error) {
    if (!error.message().ends_with("failed: no mesh")) throw;
  }
  collectively(MPI_COMM_WORLD, [] {});
}

void skipped_send() {
  collectively(MPI_COMM_WORLD, [] { throw_on_rank_1(), receive_from(1); });
}

void skipped_send_with_a_limit() {
  papiary::abort_job_on_hang(std::chrono::duration<double>{std::stod(arguments.at(0))});
  skipped_send();
}

void fail_beside_a_slow_rank(std::chrono::milliseconds delay) {
  expect_all_to_throw([&] {
    collectively(MPI_COMM_WORLD, [&] {
      if (rank != 0) throw std::runtime_error{"no mesh"};
      std::this_thread::sleep_for(delay);
    });
  });
}

// To spare a second wait, a third rank has no limit. It fails later, so that the lines have an
// order.
void slow_rank() {
  if (rank == 2) setenv("PAPIARY_HANG_LIMIT", "off", 1);
  collectively(MPI_COMM_WORLD, [] {});
  if (rank == 2) std::this_thread::sleep_for(1500ms);
  fail_beside_a_slow_rank(8s);
}

void rank_in_time() { fail_beside_a_slow_rank(500ms); }

void rank_too_late_for_the_programs_limit() {
  papiary::abort_job_on_hang(50ms);
  rank_in_time();
}

void carrying_on_after_attempt() {
  DeferredFailure failure;
  failure.attempt(throw_on_rank_1);
  std::this_thread::sleep_for(1500ms);
  MPI_Barrier(MPI_COMM_WORLD);
  expect_all_to_throw([&] { failure.check(MPI_COMM_WORLD); });
}

void blocked_before_the_check() {
  papiary::abort_job_on_hang(100ms);
  DeferredFailure failure;
  std::thread{[&] { failure.attempt(throw_on_rank_1); }}.join();
  receive_from(1 - rank);
}

// Rank 1 skips the sum, in which rank 0 must then wait until the job is ended.
void throw_or_sum() {
  throw_on_rank_1();
  const int mine = 100;
  int sum = 0;
  const std::string& call = arguments.at(1);
  if (call == "barrier_and_iallreduce") MPI_Barrier(MPI_COMM_WORLD);
  if (call == "allreduce") {
    MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  } else {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  std::cerr << "FAILED: the sum has matched a call of papiary, and is " << sum << '\n';
}

void skipped_sum() {
  const std::string& step = arguments.at(0);
  const auto sum_together = [] { collectively(MPI_COMM_WORLD, throw_or_sum); };
  DeferredFailure failure;
  if (step == "first_step") sum_together();
  if (step == "inner_step") collectively(MPI_COMM_WORLD, sum_together);
  if (step == "later_check") failure.check(MPI_COMM_WORLD);
  if (step == "step_in_attempt") {
    failure.attempt([&] { throw_on_rank_1(), sum_together(); });
  } else {
    failure.attempt(throw_or_sum);
  }
  failure.check(MPI_COMM_WORLD);
}

void own_call_failing() {
  if (rank == 1) failing_call = arguments.at(0);
  successes_left = std::stoi(arguments.at(1));
  DeferredFailure failure;
  failure.attempt(throw_on_rank_1);
  try {
    failure.check(MPI_COMM_WORLD);
  } catch (...) {
    if (rank == 1) std::cerr << "FAILED: rank 1 goes on alone\n";
  }
}

void creation_failing() {
  if (rank == 1) failing_call = "creation";
  collectively(MPI_COMM_WORLD, [] { std::cerr << "FAILED: the step has run\n"; });
}

void unchecked() {
  static DeferredFailure beyond_mpi;
  const auto fail = [] {
    try {
      throw_on_rank_1();
    } catch (...) {
      std::throw_with_nested(std::runtime_error{"no input"});
    }
  };
  std::thread{[&] { DeferredFailure{}.attempt(fail); }}.join();
  beyond_mpi.attempt([] { throw_on_rank_1(); });
}

void discarded() {
  papiary::abort_job_on_hang(500ms);
  DeferredFailure failure;
  failure.attempt(throw_on_rank_1);
  failure.discard();
  std::this_thread::sleep_for(700ms);
  failure.check(MPI_COMM_WORLD);
  failure.attempt(throw_on_rank_1);
  failure.discard();
}

void no_thread_for_the_limit() {
  pthread_attr_t usual;
  pthread_attr_t huge_stack;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&huge_stack);
  pthread_attr_setstacksize(&huge_stack, std::size_t{1} << 60);
  pthread_setattr_default_np(&huge_stack);
  fail_beside_a_slow_rank(0ms);
  pthread_setattr_default_np(&usual);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own.
int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  return fails("MPI_Allreduce") ? MPI_ERR_INTERN : PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Barrier(MPI_Comm comm) {
  return fails("MPI_Barrier") ? MPI_ERR_INTERN : PMPI_Barrier(comm);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return fails("MPI_Bcast") ? MPI_ERR_INTERN : PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* made) {
  return fails("creation") ? MPI_ERR_INTERN : PMPI_Comm_create(comm, group, made);
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made) {
  return fails("creation") ? MPI_ERR_INTERN : PMPI_Comm_create_group(comm, group, tag, made);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> scenarios{
      {"skipped_send", skipped_send},
      {"skipped_send_with_a_limit", skipped_send_with_a_limit},
      {"slow_rank", slow_rank},
      {"rank_in_time", rank_in_time},
      {"rank_too_late_for_the_programs_limit", rank_too_late_for_the_programs_limit},
      {"carrying_on_after_attempt", carrying_on_after_attempt},
      {"blocked_before_the_check", blocked_before_the_check},
      {"skipped_sum", skipped_sum},
      {"own_call_failing", own_call_failing},
      {"creation_failing", creation_failing},
      {"unchecked", unchecked},
      {"discarded", discarded},
      {"no_thread_for_the_limit", no_thread_for_the_limit},
  };
  arguments.assign(argv + 2, argv + argc);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);  // So that a short limit is not spent on a rank that starts late.
  scenarios.at(argv[1])();
  MPI_Finalize();
}
