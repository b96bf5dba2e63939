#pragma once

#include <mpi.h>

#include <boost/test/unit_test.hpp>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

#include "papiary/mpi.hpp"
#include "papiary/mpi/detail/runtime.hpp"
#include "support/checks.hpp"

namespace papiary::test {

inline int rank_in(MPI_Comm comm = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm = MPI_COMM_WORLD) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

inline MpiError checked(int rc) {
  return thrown_by<MpiError>([&] { check_mpi(rc); });
}

template <class Function>
CollectiveError failure_of(Function function, MPI_Comm comm = MPI_COMM_WORLD) {
  return thrown_by<CollectiveError>([&] { collectively(comm, function); });
}

template <class Exception>
[[noreturn]] void throw_with_cause(const Exception& exception, const char* cause) {
  try {
    throw std::length_error{cause};
  } catch (...) {
    std::throw_with_nested(exception);
  }
}

/// Whether `function` throws an MpiError of this class whose message has these words.
template <class Function>
Verdict refuses(int error_class, std::string_view words, Function&& function) {
  const auto error = thrown_by<MpiError>(function);
  auto result = says(error, words);
  if (error.error_class() != error_class) result = false;
  return result;
}

inline int class_by_mpi(int code) {
  int error_class = 0;
  MPI_Error_class(code, &error_class);
  return error_class;
}

inline std::string text_by_mpi(int code) {
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  return text;
}

/// As a library that does not use papiary would.
inline int add_foreign_class(const char* text) {
  int value = 0;
  MPI_Add_error_class(&value);
  MPI_Add_error_string(value, text);
  return value;
}

inline int add_foreign_code(int error_class, const char* text) {
  int value = 0;
  MPI_Add_error_code(error_class, &value);
  MPI_Add_error_string(value, text);
  return value;
}

inline int send_to_nobody(MPI_Comm comm) {
  return MPI_Send(nullptr, 0, MPI_INT, size_of(comm) + 7, 0, comm);
}

inline bool has_handler(MPI_Comm comm, MPI_Errhandler expected) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(comm, &handler);
  const bool same = handler == expected;
  MPI_Errhandler_free(&handler);
  return same;
}

inline bool mpi_is_mpich() { return detail::is_mpich(); }

}  // namespace papiary::test
