// The bytes that MPI calls record, on 3 ranks.

#include <array>
#include <sstream>
#include <vector>

#include "cluster/helpers.hpp"

BOOST_AUTO_TEST_SUITE(mpi_bytes)

using namespace papiary;
using namespace papiary::test;

struct Recording {
  // What the call has recorded as `call`, or -1 for no bytes.
  template <class Function>
  double sent(const char* call, Function function) {
    profiler.reset();
    function();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    const Report report = profiler.report();
    BOOST_TEST(report.find(call, "calls").has_value(), call);
    return report.find(call, "bytes_sent").value_or(detail::single(-1, 0)).sum;
  }

  Profiler profiler;
  AnnotationGuard collecting = profiler.collect_annotations();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm world = MPI_COMM_WORLD;
  int rank = rank_in();
  std::array<double, 64> out_buffer{};
  std::array<double, 64> in_buffer{};
  void* out = out_buffer.data();
  void* in = in_buffer.data();
};

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): `sent` waits for the request.
#define SENDS(bytes, call, ...) \
  BOOST_TEST(sent(#call, [&] { call(__VA_ARGS__); }) == (bytes), #call)

#if MPI_VERSION >= 4
#define PERSISTENT_SENDS(bytes, call, ...)           \
  call##_init(__VA_ARGS__, MPI_INFO_NULL, &request); \
  SENDS(bytes, MPI_Start, &request);                 \
  MPI_Request_free(&request)
#else
#define PERSISTENT_SENDS(bytes, call, ...) static_cast<void>(0)
#endif

#define ALL_FORMS_SEND(bytes, call, nonblocking, ...) \
  SENDS(bytes, call, __VA_ARGS__);                    \
  SENDS(bytes, nonblocking, __VA_ARGS__, &request);   \
  PERSISTENT_SENDS(bytes, call, __VA_ARGS__)

constexpr int counts[] = {1, 2, 3};
constexpr int twos[] = {2, 2, 2};
constexpr int places[] = {0, 8, 16};

BOOST_FIXTURE_TEST_CASE(a_message_counts_for_its_sender_unless_it_goes_to_nobody, Recording) {
  const int next = (rank + 1) % 3;
  const int before = (rank + 2) % 3;
  SENDS(12, MPI_Sendrecv, out, 3, MPI_INT, next, 0, in, 9, MPI_INT, before, 0, world,
        MPI_STATUS_IGNORE);
  SENDS(8, MPI_Sendrecv_replace, out, 1, MPI_DOUBLE, next, 0, before, 0, world, MPI_STATUS_IGNORE);
  SENDS(0, MPI_Send, out, 3, MPI_INT, MPI_PROC_NULL, 0, world);
  MPI_Irecv(in, 5, MPI_INT, before, 0, world, &request);
  SENDS(20, MPI_Ssend, out, 5, MPI_INT, next, 0, world);
  MPI_Isend(out, 5, MPI_INT, next, 0, world, &request);
  SENDS(-1, MPI_Recv, in, 5, MPI_INT, before, 0, world, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
  MPI_Irecv(in, 5, MPI_INT, before, 0, world, &request);
  SENDS(20, MPI_Send_c, out, 5, MPI_INT, next, 0, world);
#endif
}

BOOST_FIXTURE_TEST_CASE(a_type_counts_without_its_gaps_and_a_call_that_fails_counts_nothing,
                        Recording) {
  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 4, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  SENDS(rank == 0 ? 24 : 0, MPI_Bcast, out, 2, strided, 0, world);
  MPI_Type_free(&strided);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  SENDS(-1, MPI_Send, out, 1, MPI_DATATYPE_NULL, 0, 0, world);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
}

BOOST_FIXTURE_TEST_CASE(a_persistent_send_counts_at_each_start_until_it_is_freed, Recording) {
  std::array<MPI_Request, 2> both{};
  MPI_Send_init(out, 7, MPI_INT, rank, 0, world, both.data());
  MPI_Recv_init(in, 7, MPI_INT, rank, 0, world, &both[1]);
  const auto twice = [&] {
    for (int i = 0; i < 2; ++i) {
      MPI_Startall(2, both.data());
      MPI_Waitall(2, both.data(), MPI_STATUSES_IGNORE);
    }
  };
  BOOST_TEST(sent("MPI_Startall", twice) == 56);
  for (MPI_Request& each : both) MPI_Request_free(&each);
  for (MPI_Request& each : both) MPI_Recv_init(in, 0, MPI_INT, rank, 0, world, &each);
  SENDS(-1, MPI_Startall, 2, both.data());
  for (MPI_Request& each : both) {
    MPI_Send(out, 0, MPI_INT, rank, 0, world);
    MPI_Wait(&each, MPI_STATUS_IGNORE);
  }
  for (MPI_Request& each : both) MPI_Request_free(&each);
}

BOOST_FIXTURE_TEST_CASE(a_buffered_send_counts_while_the_last_is_still_under_way, Recording) {
  constexpr int size = 1 << 18;
  std::vector<char> message(size);
  std::vector<char> room(std::size_t{4} * size);
  MPI_Buffer_attach(room.data(), 4 * size);
  MPI_Request send = MPI_REQUEST_NULL;
  MPI_Bsend_init(message.data(), size, MPI_CHAR, (rank + 1) % 3, 0, world, &send);
  const auto thrice = [&] {
    for (int i = 0; i < 3; ++i) {
      MPI_Start(&send);
      MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
  };
  BOOST_TEST(sent("MPI_Start", thrice) == 3 * size);
  for (int i = 0; i < 3; ++i)
    MPI_Recv(message.data(), size, MPI_CHAR, (rank + 2) % 3, 0, world, MPI_STATUS_IGNORE);
  MPI_Request_free(&send);
  int detached = 0;
  MPI_Buffer_detach(static_cast<void*>(&in), &detached);
}

BOOST_FIXTURE_TEST_CASE(a_collective_call_counts_this_ranks_send_buffer, Recording) {
  const int mine = rank + 1;
  const bool root = rank == 1;
  ALL_FORMS_SEND(root ? 16 : 0, MPI_Bcast, MPI_Ibcast, out, 4, MPI_INT, 1, world);
  ALL_FORMS_SEND(8, MPI_Gather, MPI_Igather, out, 2, MPI_INT, in, 2, MPI_INT, 1, world);
  ALL_FORMS_SEND(4 * mine, MPI_Gatherv, MPI_Igatherv, out, mine, MPI_INT, in, counts, places,
                 MPI_INT, 1, world);
  ALL_FORMS_SEND(root ? 24 : 0, MPI_Scatter, MPI_Iscatter, out, 2, MPI_INT, in, 2, MPI_INT, 1,
                 world);
  ALL_FORMS_SEND(root ? 24 : 0, MPI_Scatterv, MPI_Iscatterv, out, counts, places, MPI_INT, in, mine,
                 MPI_INT, 1, world);
  ALL_FORMS_SEND(8, MPI_Allgather, MPI_Iallgather, out, 2, MPI_INT, in, 2, MPI_INT, world);
  ALL_FORMS_SEND(4 * mine, MPI_Allgatherv, MPI_Iallgatherv, out, mine, MPI_INT, in, counts, places,
                 MPI_INT, world);
  ALL_FORMS_SEND(24, MPI_Alltoall, MPI_Ialltoall, out, 2, MPI_INT, in, 2, MPI_INT, world);
  const int to_me[] = {mine, mine, mine};
  ALL_FORMS_SEND(24, MPI_Alltoallv, MPI_Ialltoallv, out, counts, places, MPI_INT, in, to_me, places,
                 MPI_INT, world);
  const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT};
  const MPI_Datatype my_types[] = {types[rank], types[rank], types[rank]};
  ALL_FORMS_SEND(14, MPI_Alltoallw, MPI_Ialltoallw, out, twos, places, types, in, twos, places,
                 my_types, world);
  ALL_FORMS_SEND(40, MPI_Reduce, MPI_Ireduce, out, in, 5, MPI_DOUBLE, MPI_SUM, 1, world);
  ALL_FORMS_SEND(40, MPI_Allreduce, MPI_Iallreduce, out, in, 5, MPI_DOUBLE, MPI_SUM, world);
  ALL_FORMS_SEND(24, MPI_Reduce_scatter, MPI_Ireduce_scatter, out, in, counts, MPI_INT, MPI_SUM,
                 world);
  ALL_FORMS_SEND(24, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out, in, 2, MPI_INT,
                 MPI_SUM, world);
  ALL_FORMS_SEND(8, MPI_Scan, MPI_Iscan, out, in, 2, MPI_INT, MPI_SUM, world);
  ALL_FORMS_SEND(8, MPI_Exscan, MPI_Iexscan, out, in, 2, MPI_INT, MPI_SUM, world);
#if MPI_VERSION >= 4
  const MPI_Count large_counts[] = {1, 2, 3};
  SENDS(24, MPI_Reduce_scatter_c, out, in, large_counts, MPI_INT, MPI_SUM, world);
#endif
}

BOOST_FIXTURE_TEST_CASE(arguments_that_mpi_ignores_are_not_looked_at, Recording) {
  MPI_Datatype none = MPI_DATATYPE_NULL;
  SENDS(8, MPI_Allgather, MPI_IN_PLACE, 9, none, in, 2, MPI_INT, world);
  SENDS(4 * counts[rank], MPI_Allgatherv, MPI_IN_PLACE, 9, none, in, counts, places, MPI_INT,
        world);
  SENDS(24, MPI_Alltoallv, MPI_IN_PLACE, nullptr, nullptr, none, in, twos, places, MPI_INT, world);
  if (rank == 0) {
    SENDS(4, MPI_Gatherv, MPI_IN_PLACE, 9, none, in, counts, places, MPI_INT, 0, world);
    SENDS(24, MPI_Scatterv, out, twos, places, MPI_INT, MPI_IN_PLACE, 9, none, 0, world);
  } else {
    SENDS(4 * counts[rank], MPI_Gatherv, out, counts[rank], MPI_INT, nullptr, nullptr, nullptr,
          none, 0, world);
    SENDS(0, MPI_Scatterv, nullptr, nullptr, nullptr, none, in, 2, MPI_INT, 0, world);
  }
}

// Ranks 0 and 1 are one group, and rank 0 is the root. Rank 2 has the number 0 in its own group.
BOOST_FIXTURE_TEST_CASE(an_intercommunicator_sends_to_the_other_group, Recording) {
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_split(world, rank / 2, rank, &group);
  MPI_Intercomm_create(group, 0, world, rank < 2 ? 2 : 0, 0, &inter);
  const int root = std::array<int, 3>{MPI_ROOT, MPI_PROC_NULL, 0}[static_cast<std::size_t>(rank)];
  SENDS(rank == 0 ? 8 : 0, MPI_Bcast, out, 2, MPI_INT, root, inter);
  SENDS(rank == 0 ? 8 : 0, MPI_Scatter, out, 2, MPI_INT, in, 2, MPI_INT, root, inter);
  SENDS(rank == 2 ? 8 : 0, MPI_Gather, out, 2, MPI_INT, in, 2, MPI_INT, root, inter);
  SENDS(rank == 2 ? 8 : 0, MPI_Reduce, out, in, 2, MPI_INT, MPI_SUM, root, inter);
  SENDS(rank == 2 ? 16 : 8, MPI_Alltoall, out, 2, MPI_INT, in, 2, MPI_INT, inter);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&group);
}

BOOST_FIXTURE_TEST_CASE(a_neighbourhood_counts_the_neighbours_that_exist, Recording) {
  const int three = 3;
  const int open_ends = 0;
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(world, 1, &three, &open_ends, 0, &line);
  const int bytes = rank == 1 ? 16 : 8;
  ALL_FORMS_SEND(8, MPI_Neighbor_allgather, MPI_Ineighbor_allgather, out, 2, MPI_INT, in, 2,
                 MPI_INT, line);
  ALL_FORMS_SEND(bytes, MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, 2, MPI_INT, in, 2,
                 MPI_INT, line);
  ALL_FORMS_SEND(bytes, MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, out, twos, places, MPI_INT,
                 in, twos, places, MPI_INT, line);
  MPI_Comm_free(&line);

  const int others[] = {1, 2};
  const int first = 0;
  MPI_Comm star = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(world, rank == 0 ? 0 : 1, &first, twos, rank == 0 ? 2 : 0, others,
                                 twos, MPI_INFO_NULL, 0, &star);
  SENDS(rank == 0 ? 16 : 0, MPI_Neighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT, star);
  MPI_Comm_free(&star);
}

BOOST_FIXTURE_TEST_CASE(a_window_counts_what_goes_to_it, Recording) {
  MPI_Win window = MPI_WIN_NULL;
  void* memory = nullptr;
  MPI_Win_allocate(256, 8, MPI_INFO_NULL, world, static_cast<void*>(&memory), &window);
  MPI_Win_lock_all(0, window);
  const int next = (rank + 1) % 3;
  SENDS(12, MPI_Put, out, 3, MPI_INT, next, 0, 3, MPI_INT, window);
  SENDS(-1, MPI_Get, in, 3, MPI_INT, next, 4, 3, MPI_INT, window);
  MPI_Win_flush_all(window);
  SENDS(12, MPI_Raccumulate, out, 3, MPI_INT, next, 8, 3, MPI_INT, MPI_SUM, window, &request);
  SENDS(8, MPI_Get_accumulate, out, 2, MPI_INT, in, 2, MPI_INT, next, 12, 2, MPI_INT, MPI_SUM,
        window);
  MPI_Win_flush_all(window);
  SENDS(0, MPI_Fetch_and_op, out, in, MPI_INT, next, 16, MPI_NO_OP, window);
  MPI_Win_flush_all(window);
  SENDS(8, MPI_Compare_and_swap, out, &out_buffer[1], in, MPI_INT, next, 20, window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

BOOST_FIXTURE_TEST_CASE(a_file_counts_what_is_written, Recording) {
  MPI_File file = scratch_file();
  SENDS(12, MPI_File_write, file, out, 3, MPI_INT, MPI_STATUS_IGNORE);
  SENDS(16, MPI_File_write_at_all, file, MPI_Offset{16} * rank, out, 2, MPI_DOUBLE,
        MPI_STATUS_IGNORE);
  SENDS(-1, MPI_File_read_at, file, 0, in, 2, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

// Rank r makes r + 1 calls of 40 * (r + 1) bytes, so the mean of the ranks' means would be 80.
BOOST_FIXTURE_TEST_CASE(every_format_has_the_total_and_the_mean_over_all_calls, Recording) {
  for (int call = 0; call <= rank; ++call) {
    MPI_Sendrecv(out, 5 * (rank + 1), MPI_DOUBLE, rank, 0, in, 64, MPI_DOUBLE, rank, 0, world,
                 MPI_STATUS_IGNORE);
  }
  const Report all = reduce(profiler.report(), world);
  BOOST_TEST((found(all, {"MPI_Sendrecv"}, "bytes_sent") == Statistic{560, 40, 360, 2, 3}));
  BOOST_TEST(found(all, {"MPI_Sendrecv"}, "bytes_per_call").mean() == 560.0 / 6);
  const auto written = [&](auto write) {
    std::ostringstream text;
    write(text);
    return text.str();
  };
  for (const bool flat : {false, true}) {
    const std::string table =
        written([&](auto& text) { write_table(text, all, {.flat = flat, .details = true}); });
    BOOST_TEST(says(table, "bytes sent"));
    BOOST_TEST(says(table, "560      93.3"));
  }
  BOOST_TEST(says(table_of(all), " 93 B\n"));
  BOOST_TEST(says(written([&](auto& text) { write_html(text, all); }), ">560</span><span>93.3<"));
  BOOST_TEST(
      says(written([&](auto& text) { write_json(text, all); }), R"("bytes_sent": {"sum": 560,)"));
  BOOST_TEST(says(written([&](auto& text) { write_csv(text, all); }),
                  R"(mpi,"MPI_Sendrecv","bytes_per_call",93.3)"));
}

BOOST_AUTO_TEST_SUITE_END()
