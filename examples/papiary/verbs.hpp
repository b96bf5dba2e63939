#pragma once

// The verbs of the command. Each throws for an error.

#include <filesystem>
#include <map>
#include <optional>
#include <papiary/profile/report.hpp>
#include <papiary/profile/table.hpp>
#include <string>
#include <vector>

namespace command {

using Words = std::vector<std::string>;
using Path = std::vector<std::string>;  // Of a region.

// In stored.cpp.
papiary::Report load(const std::string& path);
void store(const papiary::Report& report, const std::filesystem::path& path);
void merge(Words paths, const Words& outputs);
std::string lower_case(std::string text);
std::vector<Path> paths_of(const papiary::Report& report);  // By row.
std::optional<std::size_t> row_at(const papiary::Report& report, const Path& path);

// Returns whether the later runs pass. A `threshold` of 0.05 is 5%.
bool compare(const Words& before, const Words& after, const std::string& metric, double threshold);

enum class Scaling { strong, weak };
void scale(const Words& paths, Scaling scaling, const std::string& page);

void doctor();
void events(const Words& words);

// Becomes the program, with these variables set.
[[noreturn]] void run(Words program, const std::map<std::string, std::string>& variables);

}  // namespace command
