// Reads, writes and merges stored reports.

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <papiary/profile.hpp>
#include <papiary/profile/detail/output/output.hpp>
#include <papiary/profile/detail/running/report_file.hpp>
#include <papiary/profile/read_json.hpp>
#include <ranges>
#include <stdexcept>
#include <system_error>

#include "verbs.hpp"

namespace command {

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

void write_file(const std::string& path, papiary::detail::Contents contents) {
  const std::string failure = papiary::detail::OutputFile{path}.write(contents);
  if (!failure.empty()) throw std::runtime_error{failure};
}

void store(const papiary::Report& report, const std::string& path) {
  const papiary::detail::Writer write = papiary::detail::writer_for(path);
  if (write == nullptr)
    throw std::invalid_argument{path + " must end in " +
                                std::string{papiary::detail::report_endings}};
  write_file(path, [&](std::ostream& out) { write(out, report); });
}

void store_folded(const papiary::Report& report, Folded tree, const std::string& path) {
  using namespace papiary::detail;
  if (writer_for(path) != writer_for(".folded"))
    throw std::invalid_argument{"--functions and --regions are for a file that ends in .folded"};
  if (tree == Folded::regions)
    return write_file(path, [&](std::ostream& out) { write_folded(out, report); });
  const std::optional<Samples>& samples = data_of(report).samples;
  if (!samples || samples->stacks.rows.empty())
    throw std::invalid_argument{"the report has no sampled functions"};
  write_file(path, [&](std::ostream& out) { write_folded_stacks(out, *samples); });
}

void merge(Words paths, const Words& outputs) {
  // Sorts the files by rank: the shell puts rank 10 before rank 2.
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
