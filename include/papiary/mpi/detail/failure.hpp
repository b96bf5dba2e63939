#pragma once

// An exception, as the bytes that travel between ranks.

#include <mpi.h>

#include <cstddef>
#include <cstring>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/error_table.hpp"
#include "papiary/mpi/detail/exception_code.hpp"
#include "papiary/mpi/detail/listed_type.hpp"

namespace papiary::detail {

struct Failure {
  static constexpr std::size_t unlisted = std::dynamic_extent;

  EntryPtr entry;
  Wording with_causes;
  std::size_t type = unlisted;  // The position of the exception's type in the caller's list.
  Wording as_type = {};
};

inline Failure failure_of(const std::exception_ptr& thrown, std::span<const ListedType> listed) {
  constexpr std::size_t longest_message = std::size_t{128} * 1024;
  Failure failure{entry_of(thrown), wording_with_causes(thrown)};
  if (std::string& message = failure.with_causes.message; message.size() > longest_message) {
    message = concat({utf8_prefix(message, longest_message), "..."});
  }
  for (std::size_t type = 0; type < listed.size(); ++type) {
    if (auto wording = listed[type].wording(thrown)) {
      failure.type = type;
      failure.as_type = std::move(*wording);
      break;
    }
  }
  return failure;
}

inline void put_size(std::string& bytes, std::size_t size) {
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
}

inline std::size_t take_size(std::string_view& bytes) {
  std::size_t size = 0;
  std::memcpy(&size, bytes.data(), sizeof size);
  bytes.remove_prefix(sizeof size);
  return size;
}

/// Appends the field's length and then the field, which may hold any bytes.
inline void put(std::string& bytes, std::string_view field) {
  put_size(bytes, field.size());
  bytes.append(field);
}

inline std::string take(std::string_view& bytes) {
  const std::size_t size = take_size(bytes);
  std::string field{bytes.substr(0, size)};
  bytes.remove_prefix(size);
  return field;
}

/// Numbers differ between ranks, so only names travel.
inline std::string pack(const Failure& failure) {
  std::string bytes;
  const EntryText none;
  const Entry& entry = *failure.entry;
  const EntryText& code = entry.is_class() ? none : entry;
  for (const EntryText* words :
       {static_cast<const EntryText*>(class_of(failure.entry).get()), &code}) {
    put(bytes, words->registry);
    put(bytes, words->name);
    put(bytes, words->text);
  }
  put(bytes, failure.with_causes.message);
  put(bytes, failure.with_causes.place);
  put_size(bytes, failure.type);
  put(bytes, failure.as_type.message);
  put(bytes, failure.as_type.place);
  return bytes;
}

/// A code without a name arrives as its class, and a class without a name as MPI_ERR_OTHER.
inline EntryPtr local_entry(const EntryText& error_class, const EntryText& code) {
  EntryPtr parent = predefined_entry(MPI_ERR_OTHER);
  if (!error_class.registry.empty()) parent = adopt(nullptr, error_class);
  for (const PredefinedClass& predefined : predefined_classes) {
    if (error_class.registry.empty() && predefined.name == error_class.name) {
      parent = predefined_entry(predefined.value);
    }
  }
  if (code.registry.empty()) return parent;
  if (!error_class.name.empty()) return adopt(parent, code);

  // The class has no name. Registering the code under MPI_ERR_OTHER would make a later add_code of
  // the code's own library fail.
  const EntryPtr known = error_table().find(code.registry, code.name, false);
  return known ? known : make_entry(MPI_ERR_OTHER, parent, code);
}

/// Empty bytes mean that the origin, or this rank, ran out of memory.
inline Failure unpack(std::string_view bytes) {
  if (bytes.empty()) return {predefined_entry(MPI_ERR_NO_MEM), {no_memory_for_words, {}}};
  const EntryText error_class{take(bytes), take(bytes), take(bytes)};
  const EntryText code{take(bytes), take(bytes), take(bytes)};
  return {local_entry(error_class, code),
          {take(bytes), take(bytes)},
          take_size(bytes),
          {take(bytes), take(bytes)}};
}

}  // namespace papiary::detail
