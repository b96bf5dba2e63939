// Reads, writes and merges stored reports.

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <locale>
#include <papiary/profile.hpp>
#include <papiary/profile/read_json.hpp>
#include <ranges>
#include <stdexcept>
#include <system_error>

#include "verbs.hpp"

namespace command {

std::string lower_case(std::string text) {
  for (char& c : text) c = std::tolower(c, std::locale::classic());
  return text;
}

std::vector<Path> paths_of(const papiary::Report& report) {
  std::vector<Path> paths;
  Path path;
  for (const papiary::RegionResult& region : report.regions()) {
    path.resize(region.depth);
    path.push_back(region.name);
    paths.push_back(path);
  }
  return paths;
}

std::optional<std::size_t> row_at(const papiary::Report& report, const Path& path) {
  using papiary::detail::RegionIndex;
  const auto name_of = [&](std::size_t id) {
    return std::string_view{report.regions()[id - 1].name};
  };
  std::size_t id = RegionIndex::root;
  for (const std::string& name : path) {
    id = papiary::detail::index_of(report).find(id, name, name_of);
    if (id == RegionIndex::root) return std::nullopt;
  }
  return id - 1;
}

papiary::Report load(const std::string& path) {
  std::ifstream file{path};
  if (!file || std::filesystem::is_directory(path))
    throw std::system_error{file ? EISDIR : errno, std::generic_category(), path};
  try {
    return papiary::read_json(file);
  } catch (const papiary::Error& error) {
    throw std::runtime_error{path + ": " + std::string{error.message()}};
  }
}

void store(const papiary::Report& report, const std::filesystem::path& path) {
  const std::string kind = lower_case(path.extension());
  std::ofstream file;
  const auto open = [&]() -> std::ostream& {
    file.open(path);
    if (!file) throw std::system_error{errno, std::generic_category(), path};
    return file;
  };
  if (kind == ".txt") return papiary::write_table(open(), report);
  if (kind == ".html") return papiary::write_html(open(), report);
  if (kind == ".csv") return papiary::write_csv(open(), report);
  if (kind == ".folded") return papiary::write_folded(open(), report);
  if (kind == ".json") return papiary::write_json(open(), report);
  throw std::invalid_argument{path.string() + " must end in .txt, .html, .csv, .folded or .json"};
}

void merge(Words paths, const Words& outputs) {
  // The shell puts rank 10 before rank 2.
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  std::string last;
  const auto next = [&](const std::string& path) { return load(last = path); };
  papiary::Report all;
  try {
    all = papiary::merge(paths | std::views::transform(next));
  } catch (const papiary::Error& error) {
    throw std::runtime_error{last + ": " + std::string{error.message()}};
  }
  papiary::write_table(std::cout, all);
  for (const std::string& output : outputs) store(all, output);
}

}  // namespace command
