# The reports that each release wrote, which tests/reports reads. Add a folder for a new release,
# and change no file.
#
#   version-1.*, 0.2/       Made-up reports in which every member has a value
#   0.3/job.*               The stencil example, through profile_job, on 2 ranks of 2 threads
#   0.3/command.*           The example plain_mpi under `papiary run`, on 2 ranks
#   0.3/serial.*            `sleep 0.1` under `papiary run`
#   0.3/killed.partial-*    A job under `papiary run` that got SIGTERM while rank 0 waited for rank 1
#   0.3/killed.json, .csv   Those two, from `papiary merge`

foreach(folder IN ITEMS . 0.2 0.3)
  papiary_add_command(stored_reports_are_unchanged/${folder} COMMAND "${CMAKE_COMMAND}" -E chdir
    "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" sha256sum --check --strict samples.sha256)
endforeach()
