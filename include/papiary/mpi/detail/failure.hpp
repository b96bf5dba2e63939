#pragma once

// An exception, as the bytes that travel between ranks.

#include <mpi.h>

#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/mpi/detail/bytes.hpp"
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
  ListedContent as_type = {};
};

inline Failure failure_of(const std::exception_ptr& thrown, std::span<const ListedType> listed) {
  constexpr std::size_t longest_message = std::size_t{128} * 1024;
  Failure failure{entry_of(thrown, error_table().translations_by_function()),
                  wording_with_causes(thrown)};
  if (std::string& message = failure.with_causes.message; message.size() > longest_message) {
    message = concat({utf8_prefix(message, longest_message), "..."});
  }
  for (std::size_t type = 0; type < listed.size(); ++type) {
    if (auto content = listed[type].content(thrown)) {
      failure.type = type;
      failure.as_type = std::move(*content);
      break;
    }
  }
  return failure;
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
  put(bytes, failure.type);
  put(bytes, failure.as_type.wording.message);
  put(bytes, failure.as_type.wording.place);
  put(bytes, failure.as_type.members);
  return bytes;
}

/// The class of a packed failure, if this rank has registered it, or else null. Needs no memory.
inline EntryPtr registered_class_of(std::string_view bytes) {
  const auto registry = take<std::string_view>(bytes);
  return error_table().find(registry, take<std::string_view>(bytes), true);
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
          take<std::size_t>(bytes),
          {{take(bytes), take(bytes)}, take(bytes)}};
}

}  // namespace papiary::detail
