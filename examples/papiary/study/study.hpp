#pragma once

// What `compare` or `scale` has found, as text and as a page.

#include <iostream>
#include <papiary/profile/detail/output/html_table.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "study/runs.hpp"

namespace command::study {

struct Section {
  std::string heading;
  Sheet sheet{};
  Words remarks{};
  html::Bars bars{};  // These two are for the page alone.
  std::string plot{};
  Words other_rows{};  // Those that the sheet lacks, one on each line.
};

// All texts are printable, and an empty one is left out.
struct Study {
  std::string title;  // Of the page.
  Words doubts{};     // Why the runs may not be comparable.
  Words verdict{};
  std::vector<Section> sections{};
  Words inputs{};
  Words problems{};
  Words outcome{};  // Of a gate. Scripts look for these lines, so they are never wrapped.
};

// Before any work is done. No page is asked for by an empty path.
inline void check_name_of_page(const std::string& path) {
  if (!path.empty() && !lower_case(path).ends_with(".html"))
    throw std::invalid_argument{path + " must end in .html"};
}

inline void print_doubts(const Study& study) {
  Output out{std::cout, "papiary", {}};
  for (const std::string& doubt : study.doubts) {
    if (doubt.empty()) continue;
    write_paragraphs(out, {doubt});
    out.write({"\n"});
  }
  out.finish();
}

inline void print_findings(const Study& study) {
  Output out{std::cout, "papiary", {}};
  write_paragraphs(out, study.verdict);
  for (const Section& section : study.sections) {
    out.write({"\n", section.heading, "\n"});
    if (!section.sheet.lines.empty()) write_sheet(out, section.sheet);
    write_lines(out, section.other_rows);
    write_paragraphs(out, section.remarks);
  }
  for (const Words* const paragraphs : {&study.inputs, &study.problems}) {
    if (!paragraphs->empty()) out.write({"\n"});
    write_paragraphs(out, *paragraphs);
  }
  if (!study.outcome.empty()) out.write({"\n"});
  write_lines(out, study.outcome);
  out.finish();
}

inline void write_page(std::ostream& file, const Study& study) {
  Output out{file, "papiary", {}};
  const std::string title = html::text(study.title);
  out.write({html::head, "<title>", title, "</title>\n<h1>", title, "</h1>\n"});
  html::write_warnings(out, study.doubts);
  out.write({"<div class=\"verdict\">\n"});
  for (const Words* const paragraphs : {&study.verdict, &study.outcome}) {
    for (const std::string& paragraph : *paragraphs) {
      if (!paragraph.empty()) out.write({"<p>", html::text(paragraph), "</p>\n"});
    }
  }
  out.write({"</div>\n"});
  html::write_list(out, "Problems", "problems", study.problems);
  for (const Section& section : study.sections) {
    out.write({"<h2>", html::text(section.heading), "</h2>\n", section.plot});
    if (!section.sheet.lines.empty()) html::Table{out, section.sheet, section.bars}.write();
    for (const std::string& row : section.other_rows) html::write_note(out, row);
    for (const std::string& remark : section.remarks) html::write_note(out, remark);
  }
  html::write_list(out, "The runs", "notes", study.inputs);
  out.write({"</html>\n"});
  out.finish();
}

inline void store_page(const std::string& path, const Study& study) {
  if (!path.empty()) write_file(path, [&](std::ostream& file) { write_page(file, study); });
}

// As in "lmp: ", or empty unless all runs are of one program.
inline std::string program_of(const Runs& runs) {
  const std::string_view program = fact_of(runs.front().data(), "program");
  return program.empty() || !doubt_of_programs(runs).empty() ? "" : printable(program) + ": ";
}

}  // namespace command::study
