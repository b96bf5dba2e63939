#pragma once

// What the command needs to know of programs and libraries.

#include <string>
#include <vector>

namespace command {

// The sonames that a file asks the loader for.
std::vector<std::string> needed_libraries(const char* path);

// The file that execvp would run. It is `name` itself if there is none.
std::string found_on_path(const std::string& name);

// Whether the loader would preload a library into the program, or else its interpreter. If not,
// this says why on stderr.
bool check_preloading(const std::string& path);

}  // namespace command
