#pragma once

// Random calls on an EventSet, checked against a list of names and their counts.

#include <algorithm>
#include <functional>
#include <map>
#include <random>

#include "papi/helpers.hpp"

namespace papiary::test {

/// Events with known counts: each unit of work adds an event's weight to it.
struct KnownEvents {
  std::map<std::string, long long> weights;
  std::function<void(int units)> work;
  long long slack;  // What the harness may add.
};

class Model {
 public:
  Model(KnownEvents known, unsigned seed) : known_{std::move(known)}, random_{seed} {}

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      take_step();
      BOOST_REQUIRE(set_.running() == running_);
      BOOST_REQUIRE(std::ranges::equal(set_.events(), names_, {}, &Event::name));
    }
  }

 private:
  void take_step() {
    const auto event = std::next(known_.weights.begin(), below(known_.weights.size()));
    const std::string& name = event->first;
    const bool present = std::ranges::count(names_, name) > 0;
    switch (below(12)) {
      case 0:
      case 1:
        if (allowed(!running_ && !present, [&] { set_.add(name); })) names_.push_back(name);
        break;
      case 2:
        if (allowed(!running_ && present, [&] { set_.remove(name); })) std::erase(names_, name);
        break;
      case 3:
        allowed(!running_, [&] { set_.set(opt::domain, Domain::user); });
        break;
      case 4:
        allowed(false, [&] { set_.add(name + "x"); });
        if (!names_.empty()) allowed(false, [&] { set_.set(opt::data_range, {this, this + 1}); });
        break;
      case 5:
      case 6:
        if (allowed(!running_ && !names_.empty(), [&] { set_.start(); })) restart();
        break;
      case 7:
        allowed(running_, [&] { compare(set_.read()); });
        break;
      case 8:
        if (allowed(running_, [&] { compare(set_.stop()); })) running_ = false;
        break;
      case 9:
        if (Counts totals; allowed(running_, [&] { set_.accumulate(totals); })) {
          compare(totals);
          restart();
        }
        break;
      case 10:
        set_.reset();
        units_ = 0;
        break;
      default:
        EventSet moved = std::move(set_);
        set_ = std::move(moved);
    }
    if (running_) {
      const int units = below(3);
      known_.work(units);
      units_ += units;
    }
  }

  // Makes the call, which must throw unless it is `valid`.
  static bool allowed(bool valid, const std::function<void()>& call) {
    if (valid) {
      call();
    } else {
      BOOST_REQUIRE_THROW(call(), PapiError);
    }
    return valid;
  }

  void restart() {
    running_ = true;
    units_ = 0;
  }

  void compare(const Counts& counts) const {
    BOOST_REQUIRE(counts.size() == names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const long long surplus = counts[i] - units_ * known_.weights.at(names_[i]);
      BOOST_REQUIRE(within(surplus, 0, static_cast<double>(known_.slack)));
    }
  }

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  KnownEvents known_;
  std::mt19937 random_;
  EventSet set_;
  std::vector<std::string> names_;
  bool running_ = false;
  long long units_ = 0;
};

}  // namespace papiary::test
