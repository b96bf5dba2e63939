#include <array>
#include <atomic>
#include <set>
#include <string>

#include "mpi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(mpi_threads)

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(threads_that_register_at_once_share_common_names_and_no_others) {
  std::array<std::vector<int>, 4> common;
  std::array<std::vector<int>, 4> own;
  std::atomic<int> wrong_texts = 0;
  on_threads(4, [&](std::size_t thread) {
    const MpiErrorRegistry registry{"threads"};
    for (int i = 0; i < 100; ++i) {
      const MpiErrorClass error_class = registry.add_class(std::to_string(i % 20), "Class");
      common[thread].push_back(registry.add_code(error_class, std::to_string(i), "Code").value());
      const std::string name = std::to_string(i) + " of " + std::to_string(thread);
      own[thread].push_back(registry.add_code(error_class, name, name).value());
      if (!checked(own[thread].back()).message().starts_with(name)) ++wrong_texts;
    }
  });

  std::set<int> distinct{common[0].begin(), common[0].end()};
  for (std::size_t thread = 0; thread < 4; ++thread) {
    BOOST_TEST(common[thread] == common[0]);
    distinct.insert(own[thread].begin(), own[thread].end());
  }
  BOOST_TEST(distinct.size() == 500U);
  BOOST_TEST(wrong_texts == 0);
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
}

BOOST_AUTO_TEST_CASE(guards_that_overlap_on_threads_each_hold_and_the_last_restores) {
  MPI_Comm duplicate = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &duplicate);
  for (MPI_Comm comm : std::array<MPI_Comm, 2>{MPI_COMM_WORLD, duplicate}) {
    std::atomic<int> returned = 0;
    on_threads(4, [&](std::size_t /*thread*/) {
      for (int i = 0; i < 500; ++i) {
        const MpiErrorsReturn guard{comm};
        if (has_handler(comm, MPI_ERRORS_RETURN)) ++returned;
      }
    });
    BOOST_TEST(returned == 2000);
    BOOST_TEST(has_handler(comm, MPI_ERRORS_ARE_FATAL));
  }
  MPI_Comm_free(&duplicate);
}

BOOST_AUTO_TEST_CASE(threads_fail_collectively_each_on_its_own_communicator) {
  // Intel MPI's hang in a large broadcast shows in only some rounds.
  for (int round = 0; round < 20; ++round) {
    std::array<MPI_Comm, 2> comms{};
    for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    std::array<std::string, 2> messages;
    on_threads(2, [&](std::size_t thread) {
      const auto fail = [&] {
        if (rank_in() == 0) throw std::runtime_error{"thread " + std::to_string(thread)};
      };
      messages[thread] = thrown_by<MpiError>([&] { collectively(comms[thread], fail); }).message();
    });
    BOOST_TEST(messages[0] == "rank 0 failed: thread 0");
    BOOST_TEST(messages[1] == "rank 0 failed: thread 1");
    for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
  }
}

BOOST_AUTO_TEST_SUITE_END()
