// Records time alone, and reduces, writes and reads the report. None of that needs libpapi.

#include <iostream>
#include <papiary/cluster/mpi_regions.hpp>
#include <papiary/papiary.hpp>
#include <papiary/profile/read_json.hpp>
#include <sstream>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const papiary::Profiler profiler;
  const papiary::AnnotationGuard collecting = profiler.collect_annotations();
  {
    const papiary::Region step = papiary::team_region("step");
    MPI_Barrier(MPI_COMM_WORLD);
  }
  std::stringstream text;
  papiary::write_json(text, papiary::reduce(profiler.report(), MPI_COMM_WORLD));
  const papiary::Report stored = papiary::derive(papiary::read_json(text));
  papiary::write_csv(text, papiary::merge({profiler.report()}));
  papiary::write_html(text, stored);
  papiary::write_folded(text, stored);
  std::cout << stored << papiary::compare(stored, stored).regressions("time", 0).size() << '\n';
  MPI_Finalize();
}
