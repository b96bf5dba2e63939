# The reports that release 0.3 wrote. Change nothing here.
#
#   job.*               The stencil example, through profile_job, on 2 ranks of 2 threads
#   command.*           The example plain_mpi under `papiary run`, on 2 ranks
#   serial.*            `sleep 0.1` under `papiary run`
#   killed.partial-*    A job under `papiary run` that got SIGTERM while rank 0 waited for rank 1
#   killed.json, .csv   Those two, from `papiary merge`

papiary_add_command(compatibility/0.3_samples_are_unchanged COMMAND
  "${CMAKE_COMMAND}" -E chdir "${CMAKE_CURRENT_SOURCE_DIR}" sha256sum --check --strict samples.sha256)
