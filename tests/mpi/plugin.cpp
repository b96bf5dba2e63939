#include "mpi/plugin.hpp"

extern "C" [[gnu::visibility("default")]] const Plugin* papiary_test_plugin() {
  static constexpr Plugin plugin{
      [] {
        const papiary::MpiErrorRegistry registry{"plugin"};
        return registry.add_code(registry.add_class("class", "Class"), "code", "From the plugin");
      },
      [](int rc) { papiary::check_mpi(rc); },
      [](MPI_Comm comm) { const papiary::MpiErrorsReturn guard{comm}; },
  };
  return &plugin;
}
