#pragma once

#include "papiary/profile/merge.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/roll_call.hpp"
#include "papiary/profile/detail/report/over_ranks.hpp"

namespace papiary {
namespace detail {

class Merger {
 public:
  explicit Merger(const Site& site) : site_{site} {}

  void add(const Report& report) {
    const ReportData& data = data_of(report);
    const int rank = number_in_fact<int>(data, fact::rank).value_or(roll_call_.present());
    if (is_reduced(data.regions))
      refuse({"a report is over ranks already. Give those of single ranks"});
    require_same_run(data, rank);
    job_size_ = std::max<long long>(
        {job_size_, rank + 1LL, number_in_fact<int>(data, fact::job_size).value_or(0)});
    if (job_size_ > most_ranks) refuse({"the job has more than ", most_ranks, " ranks"});
    if (!roll_call_.add(rank, data)) refuse({"rank ", rank, " comes twice"});
    builder_for(report).add(data_of(as_rank(site_, report, rank)));
  }

  Report finish() && {
    if (job_size_ == 0) refuse({"there is no report to merge"});
    const int size = static_cast<int>(job_size_);
    for (ReportBuilder& node : nodes_) all_.add(data_of(once_for_node(std::move(node).finish())));
    all_.regions.add_participants(size - roll_call_.present());
    ReportData data = data_of(std::move(all_).finish());
    roll_call_.write_facts(data.facts, size);
    if (data.samples) trim(*data.samples);
    return make_report(std::move(data));
  }

 private:
  static constexpr int most_ranks = 100'000'000;

  [[noreturn]] void refuse(std::initializer_list<Piece> why) const {
    site_.fail(PapiErrc::invalid_argument, why);
  }

  // A folder may still have the file of an earlier run for a rank that this run has lost.
  void require_same_run(const ReportData& data, int rank) {
    const std::string_view id = fact_of(data, fact::run_id);
    if (id.empty()) return;
    if (run_id_.empty()) run_id_ = id;
    if (id == run_id_) return;
    refuse({"the report of rank ", rank, " is of another run (", printable(id),
            ") than those before it (", printable(run_id_), ")"});
  }

  // An event of the node counts once for each host, so such reports are first joined by host.
  ReportBuilder& builder_for(const Report& report) {
    if (!has_node_events(report)) return all_;
    const auto [host, is_new] =
        hosts_.try_emplace(std::string{fact_of(data_of(report), "host")}, nodes_.size());
    if (is_new) nodes_.emplace_back();
    return nodes_[host->second];
  }

  const Site& site_;
  ReportBuilder all_;
  std::vector<ReportBuilder> nodes_;
  std::map<std::string, std::size_t> hosts_;
  RollCall roll_call_;
  long long job_size_ = 0;
  std::string run_id_;
};

}  // namespace detail

PAPIARY_DETAIL_INLINE Report detail::merge_reports(FunctionRef<TakeReport> for_each_report,
                                                   std::source_location where) {
  const Site site{"merge", where};
  Merger merger{site};
  for_each_report([&](const Report& report) { merger.add(report); });
  return std::move(merger).finish();
}

}  // namespace papiary
