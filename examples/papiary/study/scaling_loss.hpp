#pragma once

// Why a larger run takes longer than would be ideal.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "study/parts.hpp"
#include "study/study.hpp"

namespace command::study {

class ScalingLoss {
 public:
  // Ideally, each part would take `shrinking` times its time in the smallest run.
  ScalingLoss(const Run& smallest, const Run& larger, double shrinking)
      : runs_{smallest, larger}, shrinking_{shrinking} {
    for (const Part& part : parts_) {
      const Estimate time = part.times[1].slowest;
      shares_.push_back(
          differ_beyond_noise(time, ideal(part)) ? (time.value - ideal(part).value) / loss_ : 0);
    }
    shown_ = largest_parts(parts_, shares_, least_share);
  }

  // The causes that have much of the loss, and then the region, function and call.
  [[nodiscard]] std::string in_words() const {
    std::string text = concat({"It takes ", readable(runs_[1].seconds, "s"), ", where ",
                               readable(runs_[1].seconds - loss_, "s"), " would be ideal."});
    const std::vector<std::size_t> blamed = named();
    for (const std::size_t i : blamed) {
      const std::string name = name_in_sentence(i);
      text += i == blamed.front()
                  ? concat({" What limits it is ", name, ", with ", share_of(i), "."})
                  : concat({" ", capitalised(name), " has ", share_of(i), "."});
    }
    const bool overlap =
        !blamed.empty() && parts_[blamed.front()].kind != parts_[blamed.back()].kind;
    return overlap ? text + " These shares overlap." : text;
  }

  [[nodiscard]] Section section(const std::string& size) const {
    Section section{.heading = "The loss with " + size,
                    .sheet = {.name_title = "part of the run"},
                    .bars = {"share"}};
    if (shown_.empty()) return section;
    section.remarks = {legend_of(
        parts_, shown_, "Regions and functions are those of the slowest rank and thread.")};
    Sheet& sheet = section.sheet;
    for (const std::size_t i : shown_)
      sheet.lines.push_back({parts_[i].name, 0, "", std::min(shares_[i], 1.0)});
    const auto part = [&](std::size_t line) -> const Part& { return parts_[shown_[line]]; };
    sheet.add({"share", "of the loss"},
              [&](std::size_t line) { return whole_percent(shares_[shown_[line]]); });
    sheet.add({"time", "measured"},
              [&](std::size_t line) { return part(line).cell(part(line).times[1].slowest); });
    // What the smallest run does not do has no ideal time.
    sheet.add({"", "ideal"}, [&](std::size_t line) -> std::string {
      return ideal(part(line)).value > 0 ? part(line).cell(ideal(part(line))) : missing_cell;
    });
    return section;
  }

 private:
  static constexpr double least_share = 0.05;
  static constexpr double least_named_share = 0.2;

  [[nodiscard]] Estimate ideal(const Part& part) const noexcept {
    const Estimate first = part.times[0].slowest;
    return {first.value * shrinking_, first.margin * shrinking_};
  }

  // The parts that `in_words` blames.
  [[nodiscard]] std::vector<std::size_t> named() const {
    std::vector<std::size_t> named;
    for (const std::size_t i : shown_) {
      const Kind kind = parts_[i].kind;
      // The wait is in every other part, so none of those is to blame.
      if (kind == Kind::cpu_wait && runs_[1].cpu_wait_share > 0 && shares_[i] > 1.0 / 3) return {i};
      const bool says_little = parts_[i].is_rest && !std::ranges::all_of(runs_, has_mpi_time);
      if (kind == Kind::cpu_wait || says_little) continue;
      const bool has_room =
          named.empty() || kind == Kind::cause || kind != parts_[named.back()].kind;
      if (has_room && (named.empty() || shares_[i] > least_named_share)) named.push_back(i);
    }
    return named;
  }

  [[nodiscard]] std::string name_in_sentence(std::size_t i) const {
    const Part& part = parts_[i];
    if (part.is_rest)
      return part.name + (shrinking_ < 1 ? " that does not shrink enough" : " that grows");
    if (part.kind == Kind::region || part.kind == Kind::function) return "the " + part.name;
    const bool is_waiting =
        part.kind == Kind::call && std::ranges::any_of(shown_, [&](std::size_t other) {
          return parts_[other].name == cause::imbalance && shares_[other] > shares_[i] / 2;
        });
    return is_waiting ? "the other ranks' wait in " + part.name : part.name;
  }

  // A part may have lost more than the run, if others have gained.
  [[nodiscard]] std::string share_of(std::size_t i) const {
    return concat({shares_[i] < 0.995 ? whole_percent(shares_[i]) : "all", " of the loss"});
  }

  Runs runs_;
  double shrinking_;
  double loss_ = runs_[1].seconds - runs_[0].seconds * shrinking_;
  std::vector<Part> parts_ = Parts{runs_}.all();
  std::vector<double> shares_;  // Of the loss, by part.
  std::vector<std::size_t> shown_;
};

}  // namespace command::study
