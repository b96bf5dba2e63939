#pragma once

#include <functional>
#include <papiary/papiary.hpp>
#include <system_error>

using Action = const std::function<void()>&;

// Calls into one binary's copy of papiary's code.
struct Module {
  papiary::EventSet (*start)(const char* event);
  long long (*stop)(papiary::EventSet& set);
  long long (*measure)(papiary::EventSet& set, Action action);
  void (*in_region)(papiary::Profiler& profiler, const char* name, Action action);
  void (*in_marked_region)(const char* name, Action action);
  std::error_code (*catch_papi_error)(Action action);
  bool (*is_no_event)(std::error_code code);
  int (*register_error)();
  void (*check_mpi)(int code);
  std::string (*catch_mpi_error)(Action action);
};

const Module& this_module();
