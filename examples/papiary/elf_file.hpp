#pragma once

// What the command needs to know of programs and libraries.

#include <string>
#include <vector>

namespace command {

// The sonames that a file asks the loader for.
std::vector<std::string> needed_libraries(const char* path);

// The file that execvp would run. It is `name` itself if there is none.
std::string found_on_path(const std::string& name);

// What keeps the loader from preloading a library into a program.
struct Obstacle {
  std::string text{};               // As in "is setuid"; empty if nothing is in the way.
  bool forbids_preloading = false;  // The loader would print an error, or clear the variable.
  bool forbids_counting = false;    // The kernel takes the process's events away.
};

Obstacle obstacle_in(const std::string& path);

}  // namespace command
