#pragma once

// Any exception as an MPI code.

#include <mpi.h>

#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "papiary/error.hpp"
#include "papiary/mpi/detail/category.hpp"
#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/error_table.hpp"
#include "papiary/mpi/detail/translations.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary::detail {

/// This process's entry of that name, registered now if need be. If MPI cannot register the entry,
/// the result keeps the name and text, and has the number of its class or MPI_ERR_OTHER.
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

/// The MPI code inside an MpiError or a std::system_error, or null.
inline EntryPtr held_entry(const std::exception_ptr& thrown) {
  const auto of_mpi_error = [](const MpiError& error) { return EntryAccess::entry(error); };
  const auto of_system_error = [](const std::system_error& error) {
    return error.code().category().name() == mpi_category_name ? entry_of(error.code()) : nullptr;
  };
  if (const auto entry = read_as<MpiError>(thrown, of_mpi_error)) return *entry;
  return read_as<std::system_error>(thrown, of_system_error).value_or(nullptr);
}

/// The outermost MPI code among the causes of the exception, or null.
inline EntryPtr nested_entry(const std::exception_ptr& thrown) {
  for (std::exception_ptr cause = nested_in(thrown); cause; cause = nested_in(cause)) {
    EntryPtr entry = held_entry(cause);
    if (!entry) continue;
    // A CollectiveError has MPI_ERR_OTHER when the failure had no code.
    return is_a<Relayed>(cause) && entry->value == MPI_ERR_OTHER ? nullptr : entry;
  }
  return nullptr;
}

/// Null if the function throws, or gives no error.
inline EntryPtr entry_from(const CodeFunction& function,
                           const std::exception_ptr& thrown) noexcept {
  try {
    EntryPtr entry = error_table().describe(function.call(function.function.get(), thrown));
    return is_error(entry) ? entry : nullptr;
  } catch (...) {
    return nullptr;
  }
}

/// The translations with their functions applied to the exception, so that each has an entry.
inline Translations applied(Translations translations, const std::exception_ptr& thrown) {
  for (Translation& translation : translations) {
    if (!translation.entry) translation.entry = entry_from(translation.function, thrown);
  }
  std::erase_if(translations, [](const Translation& translation) { return !translation.entry; });
  return translations;
}

/// The most derived type that has a code decides. The types that papiary itself gives a code take
/// part, so a translation of std::exception hides neither an MPI code nor std::bad_alloc.
inline EntryPtr chosen_entry(const std::exception_ptr& thrown, const Translations& translations) {
  const Translation* const translation = best_translation(translations, thrown);
  const bool translates_own_type =  // As opposed to MpiError, or a base of MpiError.
      translation != nullptr && !translated_type<MpiError>().is_kind_of(translation->type);
  if (translates_own_type) return translation->entry;

  if (EntryPtr held = held_entry(thrown)) return held;
  if (const auto code = read_as<Error>(thrown, [](const Error& error) { return error.code(); })) {
    const bool translated =
        translation != nullptr && translation->type.is_kind_of(translated_type<Error>());
    return translated ? translation->entry : entry_of(*code);
  }
  if (is_a<std::bad_alloc>(thrown)) return predefined_entry(MPI_ERR_NO_MEM);
  if (EntryPtr nested = nested_entry(thrown)) return nested;
  if (translation != nullptr) return translation->entry;
  return predefined_entry(is_a<std::exception>(thrown) ? MPI_ERR_OTHER : MPI_ERR_UNKNOWN);
}

/// The entry's value is never MPI_SUCCESS, and never one that has been removed.
inline EntryPtr entry_of(const std::exception_ptr& thrown, Translations translations) {
  EntryPtr entry = chosen_entry(thrown, applied(std::move(translations), thrown));
  while (entry && entry->removed) entry = EntryPtr{entry->parent};
  return entry && entry->value != MPI_SUCCESS ? entry : predefined_entry(MPI_ERR_UNKNOWN);
}

inline int return_code_of(const std::exception_ptr& thrown, std::string_view registry) noexcept {
  try {
    return entry_of(thrown, error_table().translations(registry))->return_code;
  } catch (...) {
    return MPI_ERR_NO_MEM;
  }
}

}  // namespace papiary::detail
