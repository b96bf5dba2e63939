#include "mpi/plugin.hpp"

#include <dlfcn.h>

#include "mpi/helpers.hpp"

// The program exports nothing, and the plugin hides its symbols. They still have one error table.
BOOST_AUTO_TEST_SUITE(mpi_plugin)

using namespace papiary;
using namespace papiary::test;

struct LoadedPlugin {
  LoadedPlugin() {
    BOOST_TEST_REQUIRE(library != nullptr);
    plugin = reinterpret_cast<const Plugin* (*)()>(dlsym(library, "papiary_test_plugin"))();
  }

  void* library = dlopen(PAPIARY_TEST_PLUGIN, RTLD_NOW | RTLD_LOCAL);
  const Plugin* plugin = nullptr;
};

BOOST_FIXTURE_TEST_CASE(a_communicator_outlives_the_plugin_that_guarded_it, LoadedPlugin) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  {
    const MpiErrorsReturn guard{comm};
    plugin->guard_briefly(comm);
    BOOST_TEST(has_handler(comm, MPI_ERRORS_RETURN));
  }
  dlclose(library);
  BOOST_TEST(has_handler(comm, MPI_ERRORS_ARE_FATAL));
  MPI_Comm_free(&comm);
}

BOOST_FIXTURE_TEST_CASE(a_plugins_code_resolves_to_its_text_and_class, LoadedPlugin) {
  const MpiErrorCode code = plugin->add_code();
  const MpiError error = checked(code.value());
  BOOST_TEST(says(error, "From the plugin"));
  BOOST_TEST(error.name() == "code");
  BOOST_TEST((error.code() == code && error.error_class() == code.error_class()));

  const MpiErrorRegistry registry{"host"};
  BOOST_TEST(registry.to_code([&] { plugin->check(code.value()); }) == code.value());
  BOOST_TEST(registry.add_code(code.error_class(), "more", "More").error_class().message() ==
             "Class");
}

BOOST_FIXTURE_TEST_CASE(a_plugins_exception_is_caught_by_type_and_compares_equal, LoadedPlugin) {
  const MpiErrorRegistry registry{"host"};
  const MpiErrorCode code = registry.add_code(registry.add_class("class", "Class"), "c", "Host's");
  const auto error = thrown_by<MpiError>([&] { plugin->check(code.value()); });
  BOOST_TEST(says(error, "Host's"));
  BOOST_TEST((error.code() == code && error.error_class() == code.error_class()));
}

BOOST_FIXTURE_TEST_CASE(a_plugins_code_crosses_ranks_as_that_code, LoadedPlugin) {
  const MpiErrorCode code = plugin->add_code();
  const auto fail = [&] {
    if (rank_in() == 0) plugin->check(code.value());
  };
  const auto error = thrown_by<MpiError>([&] { collectively(MPI_COMM_WORLD, fail); });
  BOOST_TEST(error.name() == "code");
  BOOST_TEST(text_by_mpi(error.value()) == "From the plugin");
}

BOOST_AUTO_TEST_SUITE_END()
