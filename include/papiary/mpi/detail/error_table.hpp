#pragma once

// The process's state of this layer: a copy of the classes and codes that papiary has registered,
// from which any int can be described, and what belongs to those classes and codes.

#include <mpi.h>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/exception_type.hpp"
#include "papiary/mpi/detail/native_table.hpp"
#include "papiary/mpi/detail/translations.hpp"

namespace papiary::detail {

/// Nothing here throws an MpiError, since an MpiError is made from this table.
class ErrorTable {
 public:
  /// Hold this lock across a look-up and the change that depends on the look-up. The lock also
  /// guards MPI's own table: Open MPI 4 and 5 and MPICH 5 crash when threads add entries at once.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() const {
    return std::unique_lock{mutex_};
  }

  [[nodiscard]] EntryPtr find(int value) const {
    const auto held = lock();
    const auto found = by_value_.find(value);
    return found == by_value_.end() ? nullptr : found->second;
  }

  [[nodiscard]] EntryPtr find(std::string_view registry, std::string_view name,
                              bool is_class) const {
    const auto held = lock();
    const auto found = by_name_.find({registry, name, is_class});
    return found == by_name_.end() ? nullptr : found->second;
  }

  /// Every entry, by registry and name.
  [[nodiscard]] std::vector<EntryPtr> entries() const {
    const auto held = lock();
    std::vector<EntryPtr> all;
    all.reserve(by_name_.size());
    for (const auto& named : by_name_) all.push_back(named.second);
    return all;
  }

  /// Registers a code of `parent`, or a class if that is null, under a name that is free. Returns
  /// null if MPI has no room. MPI must be running.
  EntryPtr add(const EntryPtr& parent, const EntryText& words) {
    const auto held = lock();
    const std::optional<int> value =
        native_.add(parent ? std::optional{parent->value} : std::nullopt, words.text);
    if (!value) return nullptr;
    const auto entry = std::make_shared<Entry>(*value, parent, words);
    if (entry->is_class()) entry->return_code = native_.return_code_for(*value, words.text);
    by_value_[entry->value] = entry;
    by_value_[entry->return_code] = entry;
    by_name_[key(*entry)] = entry;
    return entry;
  }

  /// Returns MPI's return code. If MPI refuses, the entry stays whole.
  int remove(const EntryPtr& entry) {
    const auto held = lock();
    if (const int rc = native_.remove(*entry); rc != MPI_SUCCESS) return rc;
    entry->removed = true;
    by_value_.erase(entry->value);
    by_name_.erase(key(*entry));
    types_.erase(entry->value);
    type_differences_.erase(entry->value);
    for (auto& of_registry : translations_) {
      std::erase_if(of_registry.second, [&](const Translation& old) { return old.entry == entry; });
    }
    return MPI_SUCCESS;
  }

  [[nodiscard]] ExceptionType exception_type(int error_class) const {
    const auto held = lock();
    const auto found = types_.find(error_class);
    return found == types_.end() ? ExceptionType{} : found->second;
  }

  void set_exception_type(int error_class, const ExceptionType& type) {
    const auto held = lock();
    types_[error_class] = type;
    type_differences_.erase(error_class);
  }

  /// Empty unless another rank is known to throw another type for the class.
  [[nodiscard]] std::string type_difference(int error_class) const {
    const auto held = lock();
    const auto found = type_differences_.find(error_class);
    return found == type_differences_.end() ? "" : found->second;
  }

  void set_type_difference(int error_class, std::string_view difference) {
    const auto held = lock();
    type_differences_[error_class] = difference;
  }

  [[nodiscard]] Translations translations(std::string_view registry) const {
    const auto held = lock();
    const auto found = translations_.find(registry);
    return found == translations_.end() ? Translations{} : found->second;
  }

  /// Of all registries, since a function tells which code an exception carries, whoever asks.
  [[nodiscard]] Translations translations_by_function() const {
    const auto held = lock();
    Translations all;
    for (const auto& of_registry : translations_) {
      for (const Translation& translation : of_registry.second) {
        if (!translation.entry) all.push_back(translation);
      }
    }
    return all;
  }

  /// Replaces the registry's translation of the same type, if there is one.
  void set_translation(std::string_view registry, const Translation& translation) {
    const auto held = lock();
    Translations& known = translations_[std::string{registry}];
    for (Translation& old : known) {
      if (!old.type.is_same_as(translation.type)) continue;
      old = translation;
      return;
    }
    known.push_back(translation);
  }

  /// A registered or predefined entry, or null. Calls no MPI function.
  [[nodiscard]] EntryPtr find_known(int value) const {
    EntryPtr own = find(value);
    return own ? own : predefined_entry(value);
  }

  /// What `value` means: any int, at any time.
  [[nodiscard]] EntryPtr describe(int value) {
    const auto held = lock();
    if (EntryPtr known = find_known(value)) {
      const bool stands_in_for_class = known->value != value;
      return stands_in_for_class ? make_entry(value, known, {{}, {}, known->text}) : known;
    }
    EntryPtr found;
    if (value > 0 && is_mpich()) {
      found = MpichValue{value}.is_dynamic() ? describe_mpich_added({value})
                                             : describe_mpich_failure({value});
    } else if (value > 0 && mpi_running() && value <= last_used_code()) {
      found = describe_numbered(value);
    }
    return found ? found : make_entry(value, predefined_entry(MPI_ERR_UNKNOWN));
  }

 private:
  // The names in a key point into the entry that the key leads to.
  using Key = std::tuple<std::string_view, std::string_view, bool>;
  static Key key(const Entry& entry) { return {entry.registry, entry.name, entry.is_class()}; }

  static EntryPtr unnamed(int value, EntryPtr parent) {
    return make_entry(value, std::move(parent), {{}, {}, native_text(value)});
  }

  // For Open MPI, which numbers its classes and codes in one rising sequence.
  [[nodiscard]] EntryPtr describe_numbered(int value) {
    const int error_class = native_class(value);
    if (error_class == value) return unnamed(value, nullptr);
    if (error_class == MPI_ERR_UNKNOWN) {
      if (value <= MPI_ERR_LASTCODE) return nullptr;
      if (native_.open_mpi_takes_as_class(value)) return unnamed(value, nullptr);
    }
    const EntryPtr known = find_known(error_class == MPI_SUCCESS ? MPI_ERR_UNKNOWN : error_class);
    return unnamed(value, known ? known : unnamed(error_class, nullptr));
  }

  // The code of a call that failed, or a class that is MPICH's own.
  static EntryPtr describe_mpich_failure(MpichValue code) {
    if (code.class_index() == MPI_SUCCESS) return nullptr;
    EntryPtr error_class = predefined_entry(code.class_index());
    if (!error_class) {
      error_class = unnamed(code.class_index(), nullptr);
      if (error_class->text.empty() || error_class->text == "Unknown error class") return nullptr;
    }
    if (code.value == error_class->value) return error_class;
    return make_entry(code.value, error_class,
                      {{}, {}, error_class->text + mpich_error_stack(code)});
  }

  // A value that another library added, or junk that looks like such a value.
  [[nodiscard]] EntryPtr describe_mpich_added(MpichValue code) {
    const int value = code.value;
    const EntryPtr own_class = find(code.without_code());
    EntryPtr without_text = own_class ? make_entry(value, own_class) : nullptr;
    if (!mpi_running()) return without_text;
    const int class_value = native_class(value);
    if (code.without_code() != (MpichValue::dynamic_bit | class_value)) return nullptr;

    if (!MpichValue{class_value}.is_dynamic()) {
      if (!native_.mpich_has_code(code).value_or(false)) return nullptr;
      EntryPtr predefined = class_value == MPI_SUCCESS ? nullptr : predefined_entry(class_value);
      return unnamed(value, predefined ? predefined : predefined_entry(MPI_ERR_UNKNOWN));
    }
    if (!native_.mpich_has_class(class_value)) return without_text;
    EntryPtr error_class = own_class ? own_class : unnamed(class_value, nullptr);
    if (value == class_value) return error_class;
    // If MPICH cannot tell, assume that a code exists only when its class is another library's.
    const bool exists = native_.mpich_has_code(code).value_or(!own_class);
    return exists ? unnamed(value, error_class) : make_entry(value, error_class);
  }

  mutable std::recursive_mutex mutex_;
  std::map<int, EntryPtr> by_value_;
  std::map<Key, EntryPtr> by_name_;
  std::map<int, ExceptionType> types_;
  std::map<int, std::string> type_differences_;
  std::map<std::string, Translations, std::less<>> translations_;  // By the name of the registry.
  NativeTable native_;
};

inline ErrorTable& error_table() { return process_wide<ErrorTable>("error table"); }

}  // namespace papiary::detail
