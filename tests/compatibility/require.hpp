#pragma once

// The assertions of these programs. It includes nothing of papiary's.

#include <concepts>
#include <cstdlib>
#include <iostream>
#include <source_location>
#include <string_view>

inline const std::source_location here = std::source_location::current();

inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << "FAILED at " << where.file_name() << ':' << where.line() << '\n';
  std::_Exit(EXIT_FAILURE);
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Compiles only if every value has exactly this type.
template <class T>
void have_type(const std::same_as<T> auto&... /*values*/) {}

/// The exception that `function` must throw.
template <class Exception, class Function>
Exception thrown_by(Function function,
                    std::source_location where = std::source_location::current()) {
  try {
    static_cast<void>(function());
  } catch (const Exception& error) {
    return error;
  }
  require(false, where);
  std::abort();
}
