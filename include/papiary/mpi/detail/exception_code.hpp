#pragma once

// Any exception as an MPI code.

#include <mpi.h>

#include <exception>
#include <new>
#include <string>
#include <system_error>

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

/// Its value is never MPI_SUCCESS, and never one that has been removed.
inline EntryPtr entry_of(const std::exception_ptr& thrown) {
  EntryPtr entry;
  try {
    std::rethrow_exception(thrown);
  } catch (const MpiError& error) {
    entry = EntryAccess::entry(error);
  } catch (const Error& error) {
    entry = entry_of(error.code());
  } catch (const std::bad_alloc&) {
    entry = predefined_entry(MPI_ERR_NO_MEM);
  } catch (const std::exception&) {
    entry = predefined_entry(MPI_ERR_OTHER);
  } catch (...) {
    entry = predefined_entry(MPI_ERR_UNKNOWN);
  }
  while (entry && entry->removed) entry = EntryPtr{entry->parent};
  return entry && entry->value != MPI_SUCCESS ? entry : predefined_entry(MPI_ERR_UNKNOWN);
}

inline int mpi_code_of(const std::exception_ptr& thrown) noexcept {
  try {
    return entry_of(thrown)->value;
  } catch (...) {
    return MPI_ERR_NO_MEM;
  }
}

}  // namespace papiary::detail
