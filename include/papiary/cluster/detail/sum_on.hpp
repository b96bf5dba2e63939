#pragma once

// The steps of `sum`, on a communicator whose calls return their errors.

#include <mpi.h>

#include <cstddef>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "papiary/cluster/detail/communicators.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/collectively.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/papi/counts.hpp"
#include "papiary/papi/detail/names/position.hpp"
#include "papiary/papi/detail/sets/raw_value.hpp"

namespace papiary::detail {

// One count, as it travels.
struct RankCount {
  long long raw;
  DataType type;
  int adds;  // Otherwise the highest is taken.
};

inline void combine_counts(const RankCount& other, RankCount& total) noexcept {
  if (total.adds != 0) {
    total.raw = raw_sum(total.raw, 1, other.raw, total.type);
  } else if (to_double(other.raw, total.type) > to_double(total.raw, total.type)) {
    total.raw = other.raw;
  }
}

inline void require_same_events(const Channel& ranks, const Counts& counts) {
  const auto names = [&] { return listed(counts.events()); };
  const std::string mine = collectively(ranks.comm(), names, ranks.where());
  const std::string first = ranks.broadcast(mine, 0);
  const auto compare = [&] {
    if (mine == first) return;
    Site{"sum", ranks.where()}.fail(PapiErrc::invalid_argument,
                                    {"this rank has counts of ", mine, ", and rank 0 of ", first,
                                     ". All ranks need the same events, in order"});
  };
  collectively(ranks.comm(), compare, ranks.where());
}

// Every rank of a node has read the same counters. The first keeps the highest reading, which is
// that of the longest run, and the others add nothing.
inline void count_once_for_node(const Channel& node, const Counts& counts,
                                std::vector<RankCount>& values) noexcept {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (counts.events()[i].scope() != EventScope::node || values[i].adds == 0) continue;
    RankCount highest{values[i].raw, values[i].type, 0};
    node.allreduce_values<RankCount, combine_counts>({&highest, 1});
    values[i].raw = node.rank() == 0 ? highest.raw : 0;
  }
}

// `split` makes the communicator of this rank's node.
inline Counts sum_on(MPI_Comm comm, const Counts& counts, int (*split)(MPI_Comm, MPI_Comm*),
                     std::source_location where) {
  const Channel ranks{comm, where};
  require_same_events(ranks, counts);
  std::vector<RankCount> values;
  std::vector<Event> events;
  std::vector<long long> totals;
  bool of_node = false;
  const auto allocate = [&] {
    events.assign(counts.events().begin(), counts.events().end());
    totals.resize(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const EventRecord& event = record_of(events[i]);
      values.push_back({counts.raw()[i], event.type, adds_up(event.kind) ? 1 : 0});
      of_node = of_node || (event.scope == EventScope::node && adds_up(event.kind));
    }
  };
  collectively(comm, allocate, where);
  // Splitting is slow on many ranks, so only events of the node cause a split.
  if (ranks.allreduce(of_node ? 1 : 0, MPI_MAX) != 0) {
    MPI_Comm node = MPI_COMM_NULL;
    collectively(
        comm, [&] { check_mpi(split(comm, &node), "sum: MPI_Comm_split_type", where); }, where);
    use_and_free(node, [&] { count_once_for_node({node, where}, counts, values); });
  }
  if (!values.empty()) ranks.allreduce_values<RankCount, combine_counts>(values);
  for (std::size_t i = 0; i < values.size(); ++i) totals[i] = values[i].raw;
  return {std::move(events), std::move(totals), where};
}

}  // namespace papiary::detail
