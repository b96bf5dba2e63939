#include "module.hpp"

const Module& this_module() {
  static const Module module{
      .start =
          [](const char* event) {
            papiary::EventSet set{event};
            set.start();
            return set;
          },
      .stop = [](papiary::EventSet& set) { return set.stop()[0]; },
      .measure = [](papiary::EventSet& set, Action action) { return set.measure(action)[0]; },
      .in_region =
          [](papiary::Profiler& profiler, const char* name, Action action) {
            const auto region = profiler.region(name);
            action();
          },
      .in_marked_region =
          [](const char* name, Action action) {
            const auto region = papiary::region(name);
            action();
          },
      .catch_papi_error =
          [](Action action) {
            try {
              action();
            } catch (const papiary::PapiError& error) {
              return error.code();
            }
            return std::error_code{};
          },
      .is_no_event = [](std::error_code code) { return code == papiary::PapiErrc::no_event; },
      .register_error =
          [] {
            papiary::MpiErrorRegistry registry{"solver"};
            const auto numeric = registry.add_class("numeric", "Numerical failure");
            return registry.add_code(numeric, "diverged", "The iteration diverged").value();
          },
      .check_mpi = [](int code) { papiary::check_mpi(code); },
      .catch_mpi_error =
          [](Action action) {
            try {
              action();
            } catch (const papiary::MpiError& error) {
              return std::string{error.what()};
            }
            return std::string{};
          },
  };
  return module;
}
