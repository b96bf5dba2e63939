#pragma once

// What launchers and schedulers say of the job, in the environment. Nothing here calls MPI.

#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/switch.hpp"

namespace papiary::detail {

struct JobRank {
  static constexpr int unknown = 0;  // A size that the launcher does not tell.

  int rank = 0;
  int size = 1;

  [[nodiscard]] bool is_alone() const noexcept { return size == 1; }
  bool operator==(const JobRank&) const = default;
};

// From the first pair of variables that is set. The second of a pair may be null.
inline JobRank rank_from(std::initializer_list<std::pair<const char*, const char*>> variables) {
  for (const auto& [rank_variable, size_variable] : variables) {
    const char* const rank = std::getenv(rank_variable);
    const char* const size = size_variable != nullptr ? std::getenv(size_variable) : "0";
    if (rank == nullptr || size == nullptr) continue;
    const JobRank own{std::atoi(rank), std::atoi(size)};
    if (own.rank >= 0 && (own.rank < own.size || size_variable == nullptr)) return own;
  }
  return {};
}

// Slurm comes late, since mpiexec may have started the ranks inside one step of Slurm's. Open MPI
// sets PMIX_RANK also in a program that has no launcher, and then the size beside it.
inline JobRank rank_in_environment() {
  return rank_from({{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                    {"PMI_RANK", "PMI_SIZE"},
                    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
                    {"PALS_RANKID", nullptr},
                    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
                    {"PMIX_RANK", "OMPI_APP_CTX_NUM_PROCS"},
                    {"PMIX_RANK", nullptr}});
}

// The same among the ranks of this node. Slurm and Flux do not say how many those are.
inline JobRank local_rank_in_environment() {
  return rank_from({{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"}});
}

// True if the launcher does not say.
inline bool is_first_on_node_in_environment() {
  for (const char* const variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                     "FLUX_TASK_LOCAL_ID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (const std::string_view rank = environment_value(variable); !rank.empty())
      return rank == "0";
  }
  return true;
}

// Empty outside a batch job. The tasks of an LSF array share one id.
inline std::string job_id_in_environment() {
  for (const char* const variable : {"SLURM_JOB_ID", "PBS_JOBID", "FLUX_JOB_ID"}) {
    if (const std::string_view id = environment_value(variable); !id.empty())
      return std::string{id};
  }
  std::string id{environment_value("LSB_JOBID")};
  const std::string_view index = environment_value("LSB_JOBINDEX");
  if (!id.empty() && index != "0") add_to_list(id, "_", index);
  return id;
}

// The same on all ranks of one launch; empty if the environment does not tell launches apart.
inline std::string launch_id_in_environment() {
  std::string id = job_id_in_environment();
  for (const char* const variable : {"SLURM_STEP_ID", "PALS_APID", "PMIX_NAMESPACE"})
    add_to_list(id, ".", environment_value(variable));
  return id;
}

}  // namespace papiary::detail
