// Tests that need a main of their own: they start and end MPI, count its calls, or end the job.
// Usage: mpi_scenarios SCENARIO

#include <mpi.h>
#include <pthread.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "papiary/mpi.hpp"
#include "papiary/mpi/detail/runtime.hpp"
#include "support/heap.hpp"

namespace {

using papiary::MpiError;
using papiary::MpiErrorClass;
using papiary::MpiErrorCode;
using papiary::MpiErrorRegistry;
using papiary::MpiErrorsReturn;
using papiary::test::heap;

int allreduces = 0;
int threads = 0;
int status = EXIT_SUCCESS;

const MpiErrorRegistry registry{"static"};

void expect(bool condition, std::source_location where = std::source_location::current()) {
  if (condition) return;
  std::cerr << where.file_name() << ':' << where.line() << ": failed\n";
  status = EXIT_FAILURE;
}

template <class Function>
bool fails_with(std::string_view words, Function function) {
  try {
    static_cast<void>(function());
  } catch (const MpiError& error) {
    if (error.message().find(words) != std::string_view::npos) return true;
    std::cerr << error.what() << '\n';
  }
  return false;
}

int start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

MpiErrorCode add_code() {
  return registry.add_code(registry.add_class("class", "Class"), "code", "Our text");
}

int add_foreign_code() {
  int error_class = 0;
  int code = 0;
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  MPI_Add_error_string(code, "Their text");
  return code;
}

void expect_refusals(std::string_view reason) {
  expect(fails_with(reason, [] { registry.add_class("new", "New"); }));
  expect(fails_with(reason, [] { registry.add_code(MpiErrorClass{MPI_ERR_IO}, "new", "New"); }));
  expect(fails_with(reason, [] { return MpiErrorsReturn{}; }));
  expect(fails_with(reason, [] { return MpiErrorsReturn{MPI_COMM_SELF}; }));
  expect(fails_with(reason, [] { return MpiErrorsReturn::file(MPI_FILE_NULL); }));
  expect(fails_with(reason, [] { papiary::collectively(MPI_COMM_WORLD, [] {}); }));
  expect(fails_with(reason, [] { papiary::DeferredFailure{}.check(MPI_COMM_WORLD); }));
  expect(!registry.find_class("new") && !registry.find_code("new"));

  expect(fails_with("invalid rank [class MPI_ERR_RANK]", [] { papiary::check_mpi(MPI_ERR_RANK); }));
  for (const int junk : {-1, 99, 12345, 0x04000106, 0x40000101, 0x40000181, 0x40000505}) {
    if (registry.find_code(junk)) continue;
    expect(fails_with(std::to_string(junk), [&] { papiary::check_mpi(junk); }));
  }
  const papiary::Error error{std::make_error_code(std::errc::timed_out), "too slow"};
  expect(registry.to_code([&] { throw papiary::Error{error}; }) == MPI_ERR_OTHER);
  expect(registry.to_code(MPI_COMM_WORLD, [] { throw MpiError{MPI_ERR_IO}; }) == MPI_ERR_IO);
  expect(registry.to_code([] { return 12345; }) == 12345);
  expect(registry.last_error_message() == "MPI error [code 12345]");
}

void before_init() {
  expect_refusals("MPI_Init has not been called");
  start();
  expect(add_code().message() == "Our text");
  MPI_Finalize();
}

void after_finalize() {
  start();
  const MpiErrorCode code = add_code();
  const int foreign = add_foreign_code();
  int guest = 0;
  MPI_Add_error_code(code.error_class().value(), &guest);
  const MpiError early{MpiErrorCode{foreign}};
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  static const MpiErrorsReturn until_exit{};
  const MpiErrorsReturn guard{comm};
  const int failed_send = MPI_Send(nullptr, 0, MPI_INT, 99, 0, comm);
  papiary::collectively(comm, [] {});  // Its private communicator is never freed.
  MPI_Finalize();

  expect_refusals("MPI_Finalize has been called");
  expect(fails_with("MPI_Finalize", [&] { papiary::collectively(comm, [] {}); }));
  expect(fails_with("remove: ", [&] { registry.remove(code); }));
  expect(fails_with("Our text", [&] { registry.check(code.value()); }));
  expect(fails_with("class MPI_ERR_RANK", [&] { registry.check(failed_send); }));
  expect(fails_with(std::to_string(foreign), [&] { registry.check(foreign); }));
  expect(fails_with(std::to_string(guest), [&] { registry.check(guest); }));
  expect(registry.find_code("code") == code);
  expect(early.message().starts_with("Their text"));
  expect(early.code().message().starts_with("MPI error"));
}

// Libraries clean up in a callback on MPI_COMM_SELF, by when MPICH 5 has dropped its texts.
void during_finalize() {
  start();
  static const MpiErrorCode code = add_code();
  static const int foreign = add_foreign_code();
  static int guest = 0;
  MPI_Add_error_code(code.error_class().value(), &guest);
  static std::optional<MpiErrorsReturn> guard{std::in_place};
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int*) -> int { return MPI_SUCCESS; };
  const auto clean_up = [](MPI_Comm, int, void*, void*) -> int {
    expect(fails_with("Our text", [] { registry.check(code.value()); }));
    expect(fails_with(std::to_string(foreign), [] { registry.check(foreign); }));
    expect(fails_with("class static.class", [] { registry.check(guest); }));
    guard.reset();
    const int rc = registry.to_code([] { registry.remove(code); });
    expect((rc != MPI_SUCCESS) == registry.find_code("code").has_value());
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm_create_keyval(copy, clean_up, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Finalize();
  expect(!guard);
}

void sessions_only() {
#ifdef MPI_SESSION_NULL
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "papiary", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  // In Intel MPI a session does all that MPI_Init does.
  if (!papiary::detail::mpi_initialized()) expect_refusals("an MPI session is not enough");

  const MpiErrorsReturn guard{comm};
  const int failed_send = MPI_Send(nullptr, 0, MPI_INT, 99, 0, comm);
  const auto fail = [&] { papiary::check_mpi(rank == 1 ? failed_send : MPI_SUCCESS); };
  expect(fails_with("rank 1 failed: invalid rank", [&] { papiary::collectively(comm, fail); }));
  expect(papiary::collectively(comm, [] { return 7; }) == 7);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
  expect(fails_with("invalid rank", [&] { papiary::check_mpi(failed_send); }));
#else
  std::cout << "SKIPPED: this MPI has no sessions\n";
  status = 77;
#endif
}

// MPICH 5 raises such an error on WORLD only while the handler of SELF has never been set.
void registering_keeps_world_in_charge() {
  start();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  add_code();
  expect(MpiErrorCode{add_foreign_code()}.message() == "Their text");
  MPI_Datatype type = MPI_DATATYPE_NULL;
  expect(MpiErrorCode{MPI_Type_contiguous(-1, MPI_INT, &type)}.error_class() == MPI_ERR_COUNT);
  MPI_Finalize();
}

// This program's MPI_Get_library_version gives a vendor's name.
void an_mpi_of_any_name_keeps_the_class_of_its_errors() {
  start();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  const int failed_send = MPI_Send(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
  expect(MpiErrorCode{failed_send}.error_class() == MPI_ERR_RANK);
  MPI_Finalize();
}

void the_last_message_outlives_main() {
  static constexpr const char* text = "a message that is too long for a small string";
  static constexpr auto keeps_the_message = [] {
    const int rc = registry.to_code([] { throw std::runtime_error{text}; });
    return rc == MPI_ERR_OTHER && registry.last_error_message() == text;
  };
  std::atexit([] { std::_Exit(keeps_the_message() ? status : EXIT_FAILURE); });
  start();
  expect(keeps_the_message());
  MPI_Finalize();
}

void types_are_translated_without_rtti() {
  registry.translate<std::logic_error>(MPI_ERR_INTERN);
  registry.translate<std::invalid_argument>(MPI_ERR_ARG);
  start();
  const MpiErrorCode code = add_code();
  registry.translate<std::range_error>(code);
  expect(registry.to_code([] { throw std::invalid_argument{"no"}; }) == MPI_ERR_ARG);
  expect(registry.to_code([] { throw std::length_error{"no"}; }) == MPI_ERR_INTERN);
  expect(registry.to_code([&] { registry.check(code.value()); }) == code);
  MPI_Finalize();
}

void success_is_one_allreduce_and_nothing_else() {
  start();
  papiary::abort_job_on_hang(std::chrono::hours{1});
  papiary::collectively(MPI_COMM_WORLD, [] {});
  heap.allocations = 0;
  allreduces = 0;
  papiary::check_mpi(MPI_SUCCESS, "a context that is too long for a small string");
  expect(papiary::collectively(MPI_COMM_WORLD, [] { return 7; }) == 7);
  expect(allreduces == 1);
  papiary::collectively<std::range_error>(MPI_COMM_WORLD, [] {});
  papiary::DeferredFailure failure;
  expect(failure.attempt([] {}));
  failure.check<std::range_error>(MPI_COMM_WORLD);
  expect(allreduces == 3);
  expect(heap.allocations == 0 && threads == 0);
  expect(!failure.attempt([] { throw 1; }) && threads == 1);
  failure.discard();
  MPI_Finalize();
}

void a_rank_without_memory_hangs_nobody() {
  const int rank = start();
  const std::runtime_error error{std::string(20'000, 'x')};
  heap.exhausted = rank == 1;
  expect(registry.to_code([] { papiary::collectively(MPI_COMM_WORLD, [] { expect(false); }); }) ==
         MPI_ERR_NO_MEM);
  heap.exhausted = false;
  for (const int starved : {0, 1}) {
    const int rc = registry.to_code([&] {
      papiary::collectively(MPI_COMM_WORLD, [&] {
        heap.exhausted = rank == starved;
        if (rank == 0) throw std::runtime_error{error};
      });
    });
    heap.exhausted = false;
    expect(rc == (starved == 0 || rank == starved ? MPI_ERR_NO_MEM : MPI_ERR_OTHER));
  }
  MPI_Finalize();
}

// The scenarios below end the job, and `expect-output` judges them. Rank 0 waits for ever.
template <class Function>
void on_rank_1(Function function) {
  if (start() == 1) function();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void uncaught() {
  papiary::abort_job_on_terminate();
  on_rank_1([] { std::jthread{[] { throw MpiError{add_code(), "step 12"}; }}; });
}

void abort_with_cause() {
  on_rank_1([] {
    try {
      // As an exit status, 256 would read as success.
      papiary::collectively(MPI_COMM_SELF, [] { papiary::check_mpi(256); });
    } catch (...) {
      papiary::abort_job();
    }
  });
}

void abort_without_exception() {
  on_rank_1([] { papiary::abort_job(); });
}

void abort_after_finalize() {
  start();
  MPI_Finalize();
  papiary::abort_job(std::make_exception_ptr(7));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" decltype(pthread_create) __real_pthread_create;
extern "C" int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                     void* (*run)(void*), void* argument) {
  ++threads;
  return __real_pthread_create(thread, attributes, run, argument);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each MPI has its own.
int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  ++allreduces;
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int MPI_Get_library_version(char* version, int* length) {
  constexpr std::string_view name = "A vendor's MPI 1.0";
  std::memcpy(version, name.data(), name.size() + 1);
  *length = name.size();
  return MPI_SUCCESS;
}

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> scenarios{
      {"before_init", before_init},
      {"after_finalize", after_finalize},
      {"during_finalize", during_finalize},
      {"sessions_only", sessions_only},
      {"registering_keeps_world_in_charge", registering_keeps_world_in_charge},
      {"an_mpi_of_any_name_keeps_the_class_of_its_errors",
       an_mpi_of_any_name_keeps_the_class_of_its_errors},
      {"the_last_message_outlives_main", the_last_message_outlives_main},
      {"success_is_one_allreduce_and_nothing_else", success_is_one_allreduce_and_nothing_else},
      {"a_rank_without_memory_hangs_nobody", a_rank_without_memory_hangs_nobody},
      {"types_are_translated_without_rtti", types_are_translated_without_rtti},
      {"uncaught", uncaught},
      {"abort_with_cause", abort_with_cause},
      {"abort_without_exception", abort_without_exception},
      {"abort_after_finalize", abort_after_finalize},
  };
  scenarios.at(argv[argc - 1])();
  return status;
}
