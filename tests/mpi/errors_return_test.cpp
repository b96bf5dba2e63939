#include "papiary/mpi/errors_return.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "mpi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(errors_return)

using namespace papiary;
using namespace papiary::test;

using Guard = std::optional<MpiErrorsReturn>;

MPI_Comm new_comm() {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  return comm;
}

MPI_Win new_window() {
  MPI_Win window = MPI_WIN_NULL;
  void* base = nullptr;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base), &window);
  return window;
}

MPI_File new_file(MPI_Errhandler handler) {
  const std::string name = "errors_return." + std::to_string(getpid());
  MPI_File file = MPI_FILE_NULL;
  check_mpi(MPI_File_open(MPI_COMM_SELF, name.c_str(),
                          MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                          MPI_INFO_NULL, &file));
  MPI_File_set_errhandler(file, handler);
  return file;
}

template <class Get, class Handle>
bool handler_is(Get get, Handle handle, MPI_Errhandler expected) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  get(handle, &handler);
  const bool same = handler == expected;
  MPI_Errhandler_free(&handler);
  return same;
}

int seek_badly(MPI_File file) { return MPI_File_seek(file, 0, 12345); }

int handler_calls = 0;
void count_call(MPI_Comm* /*comm*/, int* /*rc*/, ...) { ++handler_calls; }

BOOST_AUTO_TEST_CASE(errors_return_inside_the_scope_and_are_fatal_after_it) {
  {
    const MpiErrorsReturn guard{MPI_COMM_WORLD};
    BOOST_TEST(class_by_mpi(send_to_nobody(MPI_COMM_WORLD)) == MPI_ERR_RANK);
  }
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
}

BOOST_AUTO_TEST_CASE(a_users_handler_rests_and_comes_back_though_the_user_freed_it) {
  MPI_Comm comm = new_comm();
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_call, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  handler_calls = 0;
  for (int i = 0; i < 100; ++i) {
    const MpiErrorsReturn guard{comm};
    BOOST_TEST(send_to_nobody(comm) != MPI_SUCCESS);
  }
  BOOST_TEST(handler_calls == 0);
  send_to_nobody(comm);
  BOOST_TEST(handler_calls == 1);
  MPI_Comm_free(&comm);
}

BOOST_AUTO_TEST_CASE(guards_end_in_any_order) {
  MPI_Comm comm = new_comm();
  MPI_File file = new_file(MPI_ERRORS_ARE_FATAL);
  std::array<std::size_t, 3> order{0, 1, 2};
  do {
    std::array<Guard, 3> on_comm;
    std::array<Guard, 3> on_file;
    for (Guard& guard : on_comm) guard.emplace(comm);
    for (Guard& guard : on_file) guard = MpiErrorsReturn::file(file);
    for (const std::size_t next : order) {
      BOOST_TEST(send_to_nobody(comm) != MPI_SUCCESS);
      BOOST_TEST(seek_badly(file) != MPI_SUCCESS);
      on_comm[next].reset();
      on_file[next].reset();
    }
    BOOST_TEST(has_handler(comm, MPI_ERRORS_ARE_FATAL));
    BOOST_TEST(handler_is(MPI_File_get_errhandler, file, MPI_ERRORS_ARE_FATAL));
  } while (std::next_permutation(order.begin(), order.end()));
  MPI_File_close(&file);
  MPI_Comm_free(&comm);
}

BOOST_AUTO_TEST_CASE(an_inner_guard_restores_what_was_set_inside_an_outer_one) {
  const MpiErrorsReturn outer{MPI_COMM_WORLD};
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  {
    const MpiErrorsReturn inner{MPI_COMM_WORLD};
    BOOST_TEST(send_to_nobody(MPI_COMM_WORLD) != MPI_SUCCESS);
  }
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
}

BOOST_AUTO_TEST_CASE(a_guard_moves) {
  Guard kept;
  {
    MpiErrorsReturn guard{MPI_COMM_WORLD};
    kept = std::move(guard);
  }
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  kept = MpiErrorsReturn{MPI_COMM_SELF};
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
}

BOOST_AUTO_TEST_CASE(the_default_guard_covers_calls_with_no_handle_and_waits) {
  MPI_Comm comm = new_comm();
  {
    const MpiErrorsReturn guard{};
    const MpiErrorsReturn on_comm{comm};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    BOOST_TEST(class_by_mpi(MPI_Type_contiguous(-1, MPI_INT, &type)) == MPI_ERR_COUNT);

    int numbers[3] = {};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&numbers[2], 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    MPI_Barrier(comm);
    MPI_Send(numbers, 2, MPI_INT, (rank_in() + 1) % size_of(), 0, comm);
    BOOST_TEST(class_by_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
  }
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
  BOOST_TEST(has_handler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL));
  MPI_Comm_free(&comm);
}

BOOST_AUTO_TEST_CASE(a_window_returns_its_errors_and_is_restored) {
  MPI_Win window = new_window();
  {
    const auto guard = MpiErrorsReturn::window(window);
    BOOST_TEST(
        (checked(MPI_Win_lock(MPI_LOCK_SHARED, 99, 0, window)).error_class() == MPI_ERR_RANK));
  }
  BOOST_TEST(handler_is(MPI_Win_get_errhandler, window, MPI_ERRORS_ARE_FATAL));
  MPI_Win_free(&window);
}

BOOST_AUTO_TEST_CASE(the_null_file_stands_for_opening) {
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  {
    const auto guard = MpiErrorsReturn::file(MPI_FILE_NULL);
    MPI_File file = MPI_FILE_NULL;
    const int rc = MPI_File_open(MPI_COMM_SELF, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    BOOST_TEST(class_by_mpi(rc) == MPI_ERR_NO_SUCH_FILE);
  }
  BOOST_TEST(handler_is(MPI_File_get_errhandler, MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL));
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
}

// In these three, the next handle is likely to have the same value.
BOOST_AUTO_TEST_CASE(a_guard_outlives_its_communicator_and_leaves_the_next_alone) {
  MPI_Comm comm = new_comm();
  Guard stale{std::in_place, comm};
  MPI_Comm_free(&comm);
  comm = new_comm();
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  {
    const MpiErrorsReturn fresh{comm};
    stale.reset();
  }
  BOOST_TEST(has_handler(comm, MPI_ERRORS_RETURN));
  stale.emplace(comm);
  MPI_Comm_free(&comm);
}

BOOST_AUTO_TEST_CASE(a_guard_outlives_its_window_and_leaves_the_next_alone) {
  MPI_Win window = new_window();
  Guard stale = MpiErrorsReturn::window(window);
  MPI_Win_free(&window);
  window = new_window();
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  stale.reset();
  BOOST_TEST(handler_is(MPI_Win_get_errhandler, window, MPI_ERRORS_RETURN));
  stale = MpiErrorsReturn::window(window);
  MPI_Win_free(&window);
}

BOOST_AUTO_TEST_CASE(a_guard_outlives_its_file_and_leaves_the_next_alone) {
  for (const bool next_is_guarded : {false, true}) {
    MPI_File file = new_file(MPI_ERRORS_ARE_FATAL);
    Guard stale = MpiErrorsReturn::file(file);
    MPI_File_close(&file);
    file = new_file(MPI_ERRORS_RETURN);
    {
      Guard fresh;
      if (next_is_guarded) fresh = MpiErrorsReturn::file(file);
      stale.reset();
    }
    BOOST_TEST(handler_is(MPI_File_get_errhandler, file, MPI_ERRORS_RETURN));
    stale = MpiErrorsReturn::file(file);
    MPI_File_close(&file);
  }
}

BOOST_AUTO_TEST_CASE(a_guard_outlives_a_communicator_that_still_has_a_request) {
  MPI_Comm comm = new_comm();
  int number = 0;
  const int sent = 7;
  std::array<MPI_Request, 2> requests{};
  {
    const MpiErrorsReturn guard{comm};
    MPI_Irecv(&number, 1, MPI_INT, rank_in(), 0, comm, &requests[0]);
    MPI_Isend(&sent, 1, MPI_INT, rank_in(), 0, comm, &requests[1]);
    MPI_Comm_free(&comm);
  }
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  BOOST_TEST(number == 7);
}

BOOST_AUTO_TEST_CASE(a_guard_ends_in_a_delete_callback_of_its_own_communicator) {
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int* copied) -> int {
    *copied = 0;
    return MPI_SUCCESS;
  };
  const auto erase = [](MPI_Comm, int, void* guard, void*) -> int {
    static_cast<Guard*>(guard)->reset();
    return MPI_SUCCESS;
  };
  for (const bool key_comes_first : {false, true}) {
    MPI_Comm comm = new_comm();
    Guard guard;
    int key = 0;
    if (!key_comes_first) guard.emplace(comm);
    MPI_Comm_create_keyval(copy, erase, &key, nullptr);
    MPI_Comm_set_attr(comm, key, &guard);
    if (key_comes_first) guard.emplace(comm);
    MPI_Comm_free(&comm);
    BOOST_TEST(!guard.has_value());
    MPI_Comm_free_keyval(&key);
  }
}

BOOST_AUTO_TEST_CASE(a_duplicate_keeps_returning_and_freeing_it_does_not_end_the_guard) {
  MPI_Comm comm = new_comm();
  {
    const MpiErrorsReturn guard{comm};
    MPI_Comm duplicate = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &duplicate);
    BOOST_TEST(has_handler(duplicate, MPI_ERRORS_RETURN));
    MPI_Comm_free(&duplicate);
  }
  BOOST_TEST(has_handler(comm, MPI_ERRORS_ARE_FATAL));
  MPI_Comm_free(&comm);
}

BOOST_AUTO_TEST_CASE(a_null_handle_is_refused) {
  BOOST_TEST(refuses(MPI_ERR_COMM, "MPI_COMM_NULL", [] { return MpiErrorsReturn{MPI_COMM_NULL}; }));
  BOOST_TEST(
      refuses(MPI_ERR_WIN, "MPI_WIN_NULL", [] { return MpiErrorsReturn::window(MPI_WIN_NULL); }));
}

BOOST_AUTO_TEST_SUITE_END()
