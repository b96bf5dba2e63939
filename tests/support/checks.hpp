#pragma once

// Assertions and drivers that every layer's tests use.

#include <boost/test/unit_test.hpp>
#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

namespace papiary::test {

using Verdict = boost::test_tools::predicate_result;

/// The exception that `function` must throw.
template <class Exception, class Function>
Exception thrown_by(Function&& function) {
  try {
    static_cast<void>(function());
  } catch (const Exception& error) {
    return error;
  }
  throw std::logic_error{"nothing was thrown"};
}

inline Verdict says(std::string_view text, std::string_view words) {
  Verdict found{text.find(words) != std::string_view::npos};
  found.message() << "\n  the text is: " << text;
  return found;
}

inline Verdict says(const std::exception& error, std::string_view words) {
  return says(error.what(), words);
}

template <class Number>
Verdict within(Number value, double least, double most) {
  Verdict inside{static_cast<double>(value) >= least && static_cast<double>(value) <= most};
  inside.message() << value << " is not from " << least << " to " << most;
  return inside;
}

/// Calls `function(i)` on `count` threads at once.
template <class Function>
void on_threads(std::size_t count, Function function) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i) threads.emplace_back(function, i);
}

/// Calls `function` on a new thread, and waits for that to end.
template <class Function>
void on_another_thread(Function function) {
  std::thread{function}.join();
}

}  // namespace papiary::test
