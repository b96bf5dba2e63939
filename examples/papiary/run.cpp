// Replaces this process with the program, so that its arguments, streams, signals and status need
// no passing on. The preloaded library does the rest.

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <papiary/detail/launcher.hpp>
#include <papiary/papi/detail/runtime/descriptors.hpp>
#include <stdexcept>
#include <system_error>

#include "elf_file.hpp"
#include "launch.hpp"
#include "verbs.hpp"

namespace command {
namespace {

std::string value_of(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

void set(const std::string& variable, const std::string& value) {
  setenv(variable.c_str(), value.c_str(), 1);
}

std::string joined(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : ":") + second;
}

std::string core_library() {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  std::string path = (folder / PRELOADED_FOLDER / "libpapiary_core.so").lexically_normal();
  if (access(path.c_str(), R_OK) != 0)
    throw std::system_error{errno, std::generic_category(), path};
  if (path.find_first_of(" :") == path.npos) return path;
  throw std::runtime_error{
      "the loader cannot preload " + path +
      ", since that path has a blank or a colon. Move papiary to another folder"};
}

void preload(const std::map<std::string, std::string>& variables) {
  set(variable::events, value_of("PAPI_EVENTS"));
  set(variable::multiplex, value_of("PAPI_MULTIPLEX"));
  for (const auto& [name, value] : variables) set(name, value);

  const papiary::detail::HighDescriptors high;
  const int board = memfd_create(board_name, 0);
  if (board < 0) throw std::system_error{errno, std::generic_category(), "memfd_create"};
  set(variable::launch, std::to_string(getpid()) + ' ' +
                            std::to_string(papiary::detail::rank_in_environment().size) + ' ' +
                            std::to_string(board));
  set("LD_PRELOAD", joined(value_of("LD_PRELOAD"), core_library()));
  // AddressSanitizer would refuse to start behind a preloaded library.
  set("ASAN_OPTIONS", joined("verify_asan_link_order=0", value_of("ASAN_OPTIONS")));
}

}  // namespace

void run(Words program, const std::map<std::string, std::string>& variables) {
  if (check_preloading(found_on_path(program.front()))) preload(variables);
  std::vector<char*> arguments;
  for (std::string& word : program) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  throw std::system_error{errno, std::generic_category(), "cannot run " + program.front()};
}

}  // namespace command
