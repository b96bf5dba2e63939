#pragma once

// The verbs of the command. Each throws for an error.

#include <iosfwd>
#include <map>
#include <papiary/detail/function_ref.hpp>
#include <papiary/profile/report.hpp>
#include <papiary/profile/table.hpp>
#include <string>
#include <vector>

namespace command {

using Words = std::vector<std::string>;
using Path = std::vector<std::string>;  // Of a region.

// In stored.cpp.
papiary::Report load(const std::string& path);
void store(const papiary::Report& report, const std::string& path);
enum class Folded { regions, functions };
void store_folded(const papiary::Report& report, Folded tree, const std::string& path);
void write_file(const std::string& path, papiary::detail::FunctionRef<std::ostream&> contents);
void merge(Words paths, const Words& outputs);

struct Gating {
  std::string metric;
  double threshold;  // 0.05 is 5%.
};

// Returns whether the later runs pass. This and `scale` write no page for an empty path.
bool compare(const Words& before, const Words& after, const Gating& gating,
             const std::string& page);

enum class Scaling { strong, weak };
void scale(const Words& paths, Scaling scaling, const std::string& page);

enum class Verbosity { summary, details };
void doctor(Verbosity verbosity);
void events(const Words& words);

// The path of the recorder's MPI half, which a build without MPI lacks.
std::string wrappers_library();

// Ends as the program does. The variables are for the command, and are not passed on.
[[noreturn]] void run(Words program, const std::map<std::string, std::string>& variables);

}  // namespace command
