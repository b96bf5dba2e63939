#pragma once

// Any exception as an MPI code, and that code in the form in which it travels between ranks.

#include <mpi.h>

#include <cstddef>
#include <cstring>
#include <exception>
#include <new>
#include <string>
#include <string_view>

#include "papiary/error.hpp"
#include "papiary/mpi/detail/category.hpp"
#include "papiary/mpi/detail/error_table.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary::detail {

/// This process's entry of that name, registered now if need be. Where that cannot be done, the
/// name and text are kept and the number is the nearest that MPI knows.
inline EntryPtr adopt(const EntryPtr& parent, const EntryText& words) {
  ErrorTable& table = error_table();
  const auto held = table.lock();
  if (EntryPtr known = table.find(words.registry, words.name, !parent)) return known;

  const bool parent_is_real = !parent || !parent->is_registered() || parent->value != MPI_ERR_OTHER;
  if (parent_is_real && mpi_running()) {
    if (EntryPtr added = table.add(parent, words)) return added;
  }
  return make_entry(parent ? parent->value : MPI_ERR_OTHER, parent, words);
}

inline EntryPtr entry_of(const std::error_code& code) {
  const std::string category = code.category().name();
  if (category == mpi_category_name) return error_table().describe(code.value());
  const std::string registry{own_registry};
  return adopt(adopt(nullptr, {registry, category, concat({category, " error"})}),
               {registry, own_code_name(code.category(), code.value()), code.message()});
}

struct Failure {
  EntryPtr entry;  // Its value is never MPI_SUCCESS, and never one that has been removed.
  std::string message;
};

/// The exception that is being handled.
inline Failure current_failure() {
  Failure failure;
  try {
    throw;
  } catch (const MpiError& error) {
    failure = {EntryAccess::entry(error), error.what()};
  } catch (const Error& error) {
    failure = {entry_of(error.code()), error.what()};
  } catch (const std::bad_alloc& error) {
    failure = {predefined_entry(MPI_ERR_NO_MEM), error.what()};
  } catch (const std::exception& error) {
    failure = {predefined_entry(MPI_ERR_OTHER), error.what()};
  } catch (...) {
    failure = {predefined_entry(MPI_ERR_UNKNOWN), "an exception that is not a std::exception"};
  }
  EntryPtr& entry = failure.entry;
  while (entry && entry->removed) entry = EntryPtr{entry->parent};
  if (!entry || entry->value == MPI_SUCCESS) entry = predefined_entry(MPI_ERR_UNKNOWN);
  return failure;
}

inline int current_failure_code() noexcept {
  try {
    return current_failure().entry->value;
  } catch (...) {
    return MPI_ERR_NO_MEM;
  }
}

/// Strings of any bytes, each after its length.
inline void put(std::string& bytes, std::string_view field) {
  const std::size_t size = field.size();
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(field);
}

inline std::string take(std::string_view& bytes) {
  std::size_t size = 0;
  std::memcpy(&size, bytes.data(), sizeof size);
  std::string field{bytes.substr(sizeof size, size)};
  bytes.remove_prefix(sizeof size + size);
  return field;
}

/// Numbers differ between ranks, so only names travel.
inline std::string pack(const Failure& failure) {
  std::string bytes;
  put(bytes, failure.message);
  const EntryText none;
  const Entry& entry = *failure.entry;
  const EntryText& code = entry.is_class() ? none : entry;
  for (const EntryText* words :
       {static_cast<const EntryText*>(class_of(failure.entry).get()), &code}) {
    put(bytes, words->registry);
    put(bytes, words->name);
    put(bytes, words->text);
  }
  return bytes;
}

/// A code without a name arrives as its class, and a class without one as MPI_ERR_OTHER.
inline Failure unpack(std::string_view bytes) {
  Failure failure{predefined_entry(MPI_ERR_OTHER), take(bytes)};
  const EntryText error_class{take(bytes), take(bytes), take(bytes)};
  const EntryText code{take(bytes), take(bytes), take(bytes)};

  if (!error_class.registry.empty()) failure.entry = adopt(nullptr, error_class);
  for (const PredefinedClass& predefined : predefined_classes) {
    if (error_class.registry.empty() && predefined.name == error_class.name) {
      failure.entry = predefined_entry(predefined.value);
    }
  }
  if (code.registry.empty()) return failure;

  // Registering it under MPI_ERR_OTHER would clash with its own library's later add_code.
  if (error_class.name.empty()) {
    const EntryPtr known = error_table().find(code.registry, code.name, false);
    failure.entry = known ? known : make_entry(MPI_ERR_OTHER, failure.entry, code);
  } else {
    failure.entry = adopt(failure.entry, code);
  }
  return failure;
}

}  // namespace papiary::detail
