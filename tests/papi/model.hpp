#pragma once

// Random calls on several EventSets of one thread, each checked against a list of names and counts.

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <random>

#include "papi/helpers.hpp"

namespace papiary::test {

/// Events with known counts: each unit of work adds an event's weight to it.
struct KnownEvents {
  std::map<std::string, long long> weights;
  std::function<void(int units)> work;
  long long slack;  // What the harness may add. It is less than a unit.
};

class Model {
 public:
  Model(KnownEvents known, unsigned seed) : known_{std::move(known)}, random_{seed} {}

  void run(int steps) {
    int shared_steps = 0;
    for (int step = 0; step < steps; ++step) {
      take_step(users_.at(static_cast<std::size_t>(below(users_.size()))));
      const int units = below(3);
      known_.work(units);
      for (User& user : users_) {
        user.units += units;
        // The harness's own counts must stay below a unit.
        if (++user.age == 25) restart(user, [&] { check_and_reset(user); });
        BOOST_REQUIRE(user.set.running() == user.running);
        BOOST_REQUIRE(std::ranges::equal(user.set.events(), user.names, {}, &Event::name));
      }
      if (std::ranges::count(users_, true, &User::running) > 1) ++shared_steps;
    }
    BOOST_TEST(shared_steps > 0);
  }

 private:
  struct User {
    EventSet set;
    std::vector<std::string> names;
    bool running = false;
    long long units = 0;
    int age = 0;
  };

  void take_step(User& user) {
    auto& [set, names, running, units, age] = user;
    const auto event = std::next(known_.weights.begin(), below(known_.weights.size()));
    const std::string& name = event->first;
    const bool present = std::ranges::count(names, name) > 0;
    switch (below(16)) {
      case 0:
      case 1:
      case 2:
        if (allowed(!running && !present, [&] { user.set.add(name); })) names.push_back(name);
        break;
      case 3:
        if (allowed(!running && present, [&] { user.set.remove(name); })) std::erase(names, name);
        break;
      case 4:
        allowed(!running, [&] { user.set.set(opt::domain, Domain::user); });
        break;
      case 5:
        allowed(false, [&] { user.set.add(name + ":no_such_qualifier"); });
        if (!names.empty())
          allowed(false, [&] { user.set.set(opt::data_range, {this, this + 1}); });
        break;
      case 6:
      case 7:
      case 8:
      case 9:
        if (!allowed(!running && !names.empty(), [&] { user.set.start(); })) break;
        restart(user, [&] { user.running = true; });
        break;
      case 10:
        allowed(running, [&] { compare(user, user.set.read()); });
        break;
      case 11:
        if (allowed(running, [&] { compare(user, user.set.stop()); })) running = false;
        break;
      case 12:
        if (Counts totals; allowed(running, [&] { user.set.accumulate(totals); })) {
          restart(user, [&] { compare(user, totals); });
        }
        break;
      case 13:
        restart(user, [&] { user.set.reset(); });
        break;
      case 14:
        set = EventSet{names};
        running = false;
        break;
      default:
        EventSet moved = std::move(set);
        set = std::move(moved);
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

  static void restart(User& user, const std::function<void()>& call) {
    call();
    user.units = user.age = 0;
  }

  void check_and_reset(User& user) const {
    if (user.running) compare(user, user.set.read());
    user.set.reset();
  }

  void compare(const User& user, const Counts& counts) const {
    BOOST_REQUIRE(counts.size() == user.names.size());
    for (std::size_t i = 0; i < user.names.size(); ++i) {
      const long long surplus = counts[i] - user.units * known_.weights.at(user.names[i]);
      BOOST_REQUIRE(within(surplus, 0, static_cast<double>(known_.slack)));
    }
  }

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  KnownEvents known_;
  std::mt19937 random_;
  std::array<User, 3> users_;
};

}  // namespace papiary::test
