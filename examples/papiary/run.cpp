// Starts the program with the recorder preloaded, and watches it as its parent.

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "elf_file.hpp"
#include "verbs.hpp"
#include "watcher/watcher.hpp"

namespace command {
namespace {

std::string preloaded(const char* library) {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  return (folder / PRELOADED_FOLDER / library).lexically_normal();
}

std::string core_library() {
  std::string path = preloaded("libpapiary_core.so");
  checked(access(path.c_str(), R_OK), path);
  if (path.find_first_of(" :") == path.npos) return path;
  throw std::runtime_error{
      "the loader cannot preload " + path +
      ", since that path has a blank or a colon. Move papiary to another folder"};
}

Words own_environment() {
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

void set(Words& environment, const std::string& name, const std::string& value) {
  std::erase_if(environment, [&](const std::string& old) { return old.starts_with(name + '='); });
  environment.push_back(name + '=' + value);
}

// The variable is a list with colons.
void prepend(Words& environment, const char* name, std::string list) {
  add_to_list(list, ":", environment_value(name));
  set(environment, name, list);
}

void preload(Words& environment, const Listener& listener) {
  set(environment, watcher_variable, listener.name());
  // Before any other tool, which could pass the core by on its way to MPI.
  prepend(environment, "LD_PRELOAD", core_library());
  // AddressSanitizer would refuse to start behind a preloaded library.
  prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

// As it could be typed to a shell. Each rank's report has it, so a long one is cut off.
std::string command_line(const Words& words) {
  constexpr std::size_t longest = 4000;
  std::string line;
  for (const std::string& word : words) {
    std::string quoted;
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string{letter};
    const bool is_plain = word.find_first_of(" \t\r\n!\"#$&'()*;<>?[\\]^`{|}~") == word.npos;
    add_to_list(line, " ", is_plain && !word.empty() ? word : "'" + quoted + "'");
    if (line.size() > longest) return line.substr(0, longest) + " ...";
  }
  return line;
}

// If a standard stream is closed, none of the watcher's files may get its number. For the program
// it stays closed.
void hold_standard_descriptors() {
  for (int own = 0; own <= STDERR_FILENO; ++own) {
    if (fcntl(own, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

}  // namespace

std::string wrappers_library() { return preloaded("libpapiary_wrappers.so"); }

void run(Words program, const std::map<std::string, std::string>& variables) {
  Words environment = own_environment();
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  if (Destinations::are_off()) {
    set(environment, "PAPIARY_REPORT", "off");  // For a profiler of the program's own too.
    checked(execvpe(program.front().c_str(), pointers_to(program).data(),
                    pointers_to(environment).data()),
            "cannot run " + program.front());
  }
  hold_standard_descriptors();
  const Launch launch{program, command_line(program), obstacle_in(found_on_path(program.front()))};
  Listener listener;
  if (!launch.obstacle.forbids_preloading) preload(environment, listener);
  Program child{std::move(program), std::move(environment)};
  Watcher watcher{launch, listener, child, wrappers_library()};
  watcher.watch().imitate();
}

}  // namespace command
