#pragma once

#include "papiary/profile/table.hpp"

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "papiary/profile/detail/output/calls_view.hpp"
#include "papiary/profile/detail/output/figures.hpp"
#include "papiary/profile/detail/output/flat_view.hpp"
#include "papiary/profile/detail/output/samples_view.hpp"
#include "papiary/profile/detail/output/tree_view.hpp"
#include "papiary/profile/detail/output/verdict.hpp"

namespace papiary {
namespace detail {

// The parts of a table, with an empty line between them.
class ReportTable {
 public:
  ReportTable(Output& out, const ReportData& data, const TableOptions& options)
      : out_{out}, data_{data}, options_{options} {}

  void write() const {
    const Verdict verdict{data_, shares_};
    write_paragraphs(out_, partial_remarks(data_));
    write_paragraphs(out_, {heading(data_) + modes_of_events(data_.regions), origin(data_)});
    write_prose(warning_remarks(data_, shares_));
    write_verdict(verdict);
    write_figures();
    if (!options_.functions) write_regions();
    if (data_.samples) {
      write_samples(*data_.samples);
    } else if (options_.functions) {
      write_prose(
          {"No function was sampled. Only `papiary run` samples, unless it has --sample off"});
    }
    if (detail_ == Detail::summary && !options_.flat && !options_.functions)
      write_part(calls_view(data_, shares_));

    std::vector<std::string> below;
    if (!options_.functions)
      below = options_.details ? note_remarks(data_) : legends(data_.regions, detail_);
    for (const std::string& gap : minor_problem_remarks(data_)) below.push_back(gap);
    if (!verdict.not_measured.empty()) below.push_back(verdict.not_measured);
    write_prose(below);
  }

 private:
  void write_prose(const std::vector<std::string>& paragraphs) const {
    if (!paragraphs.empty()) out_.write({"\n"});
    write_paragraphs(out_, paragraphs);
  }

  void write_part(Sheet sheet) const {
    if (sheet.lines.empty()) return;
    out_.write({"\n"});
    if (!options_.details && !options_.functions) fit_to_screen(sheet);
    write_sheet(out_, sheet);
    write_paragraphs(out_, {left_out_remark(sheet.left_out)});
  }

  void write_verdict(const Verdict& verdict) const {
    if (!verdict.findings.empty() || !verdict.remark.empty()) out_.write({"\n"});
    for (int number = 0; const std::string& finding : verdict.findings)
      write_paragraph(out_, decimal(++number) + ". ", finding);
    write_paragraphs(out_, {verdict.remark});
  }

  void write_figures() const {
    const std::vector<Figure> figures = figures_of(data_, detail_);
    std::size_t width = 0;
    for (const Figure& figure : figures) width = std::max(width, figure.label.size());
    if (!figures.empty()) out_.write({"\n"});
    for (const Figure& figure : figures)
      write_paragraph(out_, padded(figure.label, width + Grid::gap.size(), true), figure.text);
  }

  void write_regions() const {
    const RegionTree& tree = data_.regions;
    if (tree.rows.empty()) return write_prose({"No region was measured"});
    if (options_.flat) return write_part(flat_view(tree, shares_, ratios_of(data_), options_.top));
    // The figures have all that the one row of a program without marks would have.
    if (options_.details || has_marks(tree) || !is_whole_run(tree, 0))
      write_part(TreeView{data_, shares_, detail_, options_.top}.sheet());
  }

  void write_samples(const Samples& samples) const {
    constexpr std::size_t hottest = 8;
    const bool lists_all = options_.functions || options_.details;
    const SamplesView view{data_, samples, lists_all ? Detail::all : Detail::summary};
    Sheet functions = view.functions(options_.top != 0 || lists_all ? options_.top : hottest);
    if (!lists_all) fit_to_screen(functions);
    write_prose({view.heading()});
    if (!functions.lines.empty()) write_sheet(out_, functions);
    write_paragraphs(out_, view.remarks(functions));
    if (!lists_all) return;
    write_part(view.libraries());
    write_part(view.call_sites());
  }

  Output& out_;
  const ReportData& data_;
  const TableOptions& options_;
  Detail detail_ = options_.details ? Detail::all : Detail::summary;
  Shares shares_{data_};
};

}  // namespace detail

PAPIARY_DETAIL_INLINE void detail::write_report_table(std::ostream& stream, const Report& report,
                                                      const TableOptions& options,
                                                      std::source_location where) {
  Output out{stream, "write_table", where};
  ReportTable{out, data_of(report), options}.write();
  out.finish();
}

PAPIARY_DETAIL_INLINE void write_table(std::ostream& stream, const Report& report,
                                       std::source_location where) {
  write_table(stream, report, TableOptions{}, where);
}

PAPIARY_DETAIL_INLINE std::ostream& operator<<(std::ostream& out, const Report& report) {
  std::ostringstream text;
  write_table(text, report);
  return out << text.str();
}

}  // namespace papiary
