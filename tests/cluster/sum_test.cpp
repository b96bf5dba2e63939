#include "papiary/cluster/sum.hpp"

#include <bit>

#include "cluster/helpers.hpp"
#include "papiary/cluster/detail/sum_on.hpp"
#include "papiary/papi/event_set.hpp"

BOOST_AUTO_TEST_SUITE(sum_over_ranks)

using namespace papiary;
using namespace papiary::test;

// Events of any kind, whatever components this PAPI has.
struct MadeUpEvents {
  detail::EventRecord steps{.name = "steps"};
  detail::EventRecord bytes{.name = "bytes", .type = DataType::floating_point};
  detail::EventRecord heat{.name = "heat", .scope = EventScope::node, .kind = detail::Kind::level};
  detail::EventRecord energy{.name = "energy", .scope = EventScope::node};

  static Counts of(detail::EventRecord& event, long long raw) {
    return {{detail::event_of(event)}, {raw}};
  }
};

BOOST_AUTO_TEST_CASE(counted_faults_add_up_on_every_rank, *needs_perf_event()) {
  const Counts mine = EventSet{major_faults, faults}.measure(touching(1000LL * (rank_in() + 1)));
  const int pages = 1000 * size_of() * (size_of() + 1) / 2;
  BOOST_TEST(within(sum(MPI_COMM_WORLD, mine)["page-faults"], pages, pages + 95 * size_of()));
  BOOST_TEST(sum(MPI_COMM_SELF, mine) == mine);
}

BOOST_FIXTURE_TEST_CASE(each_kind_of_event_is_added_in_its_own_way, MadeUpEvents) {
  constexpr long long large = (1LL << 55) + 1;  // No double holds it.
  const Counts mine{{detail::event_of(steps), detail::event_of(bytes), detail::event_of(heat),
                     detail::event_of(energy)},
                    {large, std::bit_cast<long long>(0.5), -40 + rank_in(), 100 - rank_in()}};
  const Counts all = sum(MPI_COMM_WORLD, mine);
  BOOST_TEST(all["steps"] == large * size_of());
  BOOST_TEST(all.as<double>("bytes") == 0.5 * size_of());
  BOOST_TEST(all["heat"] == -41 + size_of());
  BOOST_TEST(all["energy"] == 100);
}

BOOST_FIXTURE_TEST_CASE(an_event_of_the_node_counts_once_for_each_node, MadeUpEvents) {
  const auto in_pairs = [](MPI_Comm comm, MPI_Comm* node) {
    return MPI_Comm_split(comm, rank_in() / 2, 0, node);
  };
  const Counts mine = of(energy, 100LL * (rank_in() + 1));
  BOOST_TEST(detail::sum_on(MPI_COMM_WORLD, mine, in_pairs, {})[0] ==
             (size_of() == 1 ? 100 : 200 + 300));
}

BOOST_FIXTURE_TEST_CASE(other_events_on_one_rank_throw_on_all, MadeUpEvents) {
  BOOST_TEST(sum(MPI_COMM_WORLD, Counts{}) == Counts{});
  BOOST_CHECK_THROW(static_cast<void>(sum(MPI_COMM_NULL, Counts{})), MpiError);
  if (size_of() == 1) return;
  for (const Counts& odd : {of(energy, 1), Counts{}}) {
    const auto error = thrown_by<CollectiveError>(
        [&] { return sum(MPI_COMM_WORLD, rank_in() == 2 ? odd : of(steps, 1)); });
    BOOST_TEST(error.origin_rank() == 2);
    BOOST_TEST(says(error, "and rank 0 of steps"));
  }
  BOOST_TEST(sum(MPI_COMM_WORLD, of(steps, 1))[0] == 3);
}

BOOST_AUTO_TEST_SUITE_END()
