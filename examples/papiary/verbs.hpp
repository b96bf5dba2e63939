#pragma once

// The verbs of the command. Each throws for an error.

#include <filesystem>
#include <map>
#include <papiary/profile/report.hpp>
#include <papiary/profile/table.hpp>
#include <string>
#include <vector>

namespace command {

using Words = std::vector<std::string>;

// In stored.cpp.
papiary::Report load(const std::string& path);
void store(const papiary::Report& report, const std::filesystem::path& path);
void merge(Words paths, const Words& outputs);
std::string lower_case(std::string text);

// Returns whether the later run passes. A `threshold` of 0.05 is 5%.
bool compare(const std::string& before, const std::string& after, const std::string& metric,
             double threshold);

void doctor();
void events(const Words& words);

// Becomes the program, with these variables set.
[[noreturn]] void run(Words program, const std::map<std::string, std::string>& variables);

}  // namespace command
