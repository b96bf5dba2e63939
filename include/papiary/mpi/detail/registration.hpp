#pragma once

// The rules by which a registry changes the table, and the errors for breaking them.

#include <mpi.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/error_table.hpp"
#include "papiary/mpi/detail/refuse.hpp"

namespace papiary::detail {

/// For the functions and texts that the table points to, which may lie in plugins.
template <class... Pointee>
void keep_modules_loaded(Pointee*... pointers) noexcept {
  (keep_loaded(reinterpret_cast<const void*>(pointers)), ...);
}

inline void require_size(std::string_view call, std::string_view what, std::size_t size,
                         std::size_t limit, std::source_location where) {
  if (size <= limit) return;
  refuse(MPI_ERR_ARG,
         {call, ": the ", what, " has ", decimal(static_cast<long long>(size)),
          " bytes, and the limit is ", decimal(static_cast<long long>(limit))},
         where);
}

inline void require_valid_name(std::string_view call, std::string_view name,
                               std::source_location where) {
  require_size(call, "name", name.size(), max_error_name_size, where);
  if (name.empty()) refuse(MPI_ERR_ARG, {call, ": the name is empty"}, where);
  if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c == 127; })) {
    refuse(MPI_ERR_ARG, {call, ": the name has a control character"}, where);
  }
  if (trimmed(name) != name) {
    refuse(MPI_ERR_ARG, {call, ": the name \"", name, "\" starts or ends with a blank"}, where);
  }
}

inline EntryText valid_words(std::string_view call, std::string_view registry,
                             std::string_view name, std::string_view text,
                             std::source_location where) {
  require_valid_name(call, name, where);
  require_size(call, "text", text.size(), max_error_text_size, where);
  if (text.find('\0') != std::string_view::npos) {
    refuse(MPI_ERR_ARG, {call, ": the text has a null character"}, where);
  }
  require_running(call, where);
  keep_this_module_loaded();
  return {std::string{registry}, std::string{name}, std::string{text}};
}

inline EntryPtr find_or_add(std::string_view call, const EntryPtr& parent, const EntryText& words,
                            std::source_location where) {
  if (EntryPtr known = error_table().find(words.registry, words.name, !parent)) {
    if (parent && known->parent->value != parent->value) {
      refuse(MPI_ERR_ARG,
             {call, ": ", label(*known), " is already in the class ", label(*known->parent)},
             where);
    }
    if (known->text != words.text) {
      refuse(MPI_ERR_ARG,
             {call, ": ", label(*known), " already has the text \"", known->text, "\""}, where);
    }
    return known;
  }
  if (EntryPtr added = error_table().add(parent, words)) return added;
  refuse(MPI_ERR_OTHER,
         {call, ": MPI has no room for ", words.registry, ".", words.name,
          is_mpich() ? "; MPICH holds 127 classes and 2047 codes in a process" : ""},
         where);
}

inline EntryPtr register_class(std::string_view registry, std::string_view name,
                               std::string_view text, const ExceptionType& type,
                               std::source_location where) {
  const EntryText words = valid_words("add_class", registry, name, text, where);
  ErrorTable& table = error_table();
  const auto held = table.lock();
  EntryPtr entry = find_or_add("add_class", nullptr, words, where);
  if (type.raise == nullptr) return entry;

  const ExceptionType known = table.exception_type(entry->value);
  if (known.raise != nullptr && known.name != type.name) {
    refuse(MPI_ERR_ARG, {"add_class: ", label(*entry), " already throws another type"}, where);
  }
  keep_modules_loaded(type.name.data(), type.raise);
  table.set_exception_type(entry->value, type);
  return entry;
}

inline EntryPtr register_code(std::string_view registry, const EntryPtr& error_class,
                              std::string_view name, std::string_view text,
                              std::source_location where) {
  const EntryText words = valid_words("add_code", registry, name, text, where);
  const auto held = error_table().lock();
  if (error_class->removed) {
    refuse(MPI_ERR_ARG, {"add_code: the class ", label(*error_class), " has been removed"}, where);
  }
  // MPICH 4 accepts any int as a class, and every MPI accepts MPI_SUCCESS.
  const EntryPtr current = error_table().describe(error_class->value);
  if (!current->is_class() || current->value == MPI_SUCCESS) {
    refuse(MPI_ERR_ARG, {"add_code: ", label(*current), " is not an error class"}, where);
  }
  return find_or_add("add_code", current, words, where);
}

inline void register_translation(std::string_view registry, const Translation& translation,
                                 std::source_location where) {
  const auto& [type, entry, function] = translation;
  ErrorTable& table = error_table();
  const auto held = table.lock();
  if (entry && entry->removed)
    refuse(MPI_ERR_ARG, {"translate: ", label(*entry), " has been removed"}, where);
  if (entry && !is_error(entry))
    refuse(MPI_ERR_ARG, {"translate: ", label(*entry), " is not an error code"}, where);
  for (const Translation& known : table.translations(registry)) {
    if (!known.type.is_same_as(type)) continue;
    if (known.entry && entry && known.entry->value == entry->value) return;
    if (known.entry)
      refuse(MPI_ERR_ARG, {"translate: the type already has the code ", label(*known.entry)},
             where);
    if (entry) refuse(MPI_ERR_ARG, {"translate: the type already has a function"}, where);
  }
  keep_modules_loaded(type.catches, type.catches_pointer, type.thrown_pointer, type.raise,
                      function.call);
  table.set_translation(registry, translation);
}

inline void unregister(std::string_view registry, const EntryPtr& entry,
                       std::source_location where) {
  if (!mpi_can_remove) {
    refuse(MPI_ERR_UNSUPPORTED_OPERATION,
           {"remove: this MPI cannot remove error classes and codes; that needs MPI 4.1"}, where);
  }
  require_running("remove", where);
  ErrorTable& table = error_table();
  const auto held = table.lock();
  if (entry->registry != registry || table.find(entry->value) != entry) {
    refuse(MPI_ERR_ARG, {"remove: ", label(*entry), " is not in the registry ", registry}, where);
  }

  std::vector<EntryPtr> codes_first;
  for (const EntryPtr& code : table.entries()) {
    if (code->parent != entry) continue;
    if (code->registry != registry) {
      refuse(MPI_ERR_ARG, {"remove: ", label(*entry), " still has the code ", label(*code)}, where);
    }
    codes_first.push_back(code);
  }
  codes_first.push_back(entry);
  for (const EntryPtr& next : codes_first) {
    check_mpi(table.remove(next), concat({"remove: MPI keeps ", label(*next)}), where);
  }
}

}  // namespace papiary::detail
