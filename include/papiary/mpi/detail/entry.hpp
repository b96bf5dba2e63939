#pragma once

// All that is known of one error class or code. Handles and exceptions share the entry, so they can
// be read after MPI has ended and from another shared object's copy of papiary.

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/detail/predefined_classes.hpp"

namespace papiary::detail {

/// The name of the std::error_category of MPI's codes.
inline constexpr std::string_view mpi_category_name = "MPI";

struct Entry;
using EntryPtr = std::shared_ptr<const Entry>;

struct EntryText {
  std::string registry;  // Empty unless papiary registered the entry.
  std::string name;      // Empty unless the entry is registered or predefined.
  std::string text;
};

struct [[gnu::visibility("default")]] Entry : EntryText {
  Entry(int number, EntryPtr error_class, EntryText words)
      : EntryText{std::move(words)},
        value{number},
        return_code{number},
        parent{std::move(error_class)} {}

  [[nodiscard]] bool is_class() const noexcept { return parent == nullptr; }
  [[nodiscard]] bool is_registered() const noexcept { return !registry.empty(); }

  int value;
  int return_code;  // What `to_code` returns: `value`, or the code that stands in for a class.
  EntryPtr parent;  // The class of a code.
  mutable std::atomic<bool> removed{false};
};

inline EntryPtr make_entry(int value, EntryPtr parent, EntryText words = {}) {
  return std::make_shared<const Entry>(value, std::move(parent), std::move(words));
}

inline const EntryPtr& class_of(const EntryPtr& entry) noexcept {
  return entry->is_class() ? entry : entry->parent;
}

/// False for MPI_SUCCESS, and for a number that means nothing.
inline bool is_error(const EntryPtr& entry) noexcept {
  const bool is_junk =
      class_of(entry)->value == MPI_ERR_UNKNOWN && entry->name.empty() && entry->text.empty();
  return !is_junk && entry->value != MPI_SUCCESS;
}

/// Null unless `value` is one of the standard's classes.
inline EntryPtr predefined_entry(int value) {
  const PredefinedClass* found = find_predefined_class(value);
  if (found == nullptr) return nullptr;
  return make_entry(value, nullptr, {{}, std::string{found->name}, std::string{found->text}});
}

/// "solver.diverged", "MPI_ERR_RANK", or the number where there is no name.
inline std::string label(const Entry& entry) {
  if (entry.is_registered()) return concat({entry.registry, ".", entry.name});
  return entry.name.empty() ? decimal(entry.value) : entry.name;
}

/// "step 12: The iteration diverged [code solver.diverged, class solver.numeric]"
inline std::string sentence(const Entry& entry, std::string_view context) {
  const std::string code = label(entry);
  const std::string error_class = entry.is_class() ? code : label(*entry.parent);
  return concat({context, context.empty() ? "" : ": ",
                 entry.text.empty() ? std::string_view{"MPI error"} : entry.text, " [",
                 code == error_class ? "" : concat({"code ", code, ", "}), "class ", error_class,
                 "]"});
}

/// At most `size` bytes of the text, cut between UTF-8 characters.
inline std::string_view utf8_prefix(std::string_view text, std::size_t size) noexcept {
  if (text.size() <= size) return text;
  for (int i = 0; i < 3 && size > 0 && (text[size] & 0xc0) == 0x80; ++i) --size;
  return text.substr(0, size);
}

/// Reaches the private entry of a public type, and makes such a type from an entry.
struct EntryAccess {
  template <class Handle>
  static Handle wrap(EntryPtr entry) noexcept {
    return Handle{std::move(entry)};
  }

  template <class Handle>
  static const EntryPtr& entry(const Handle& handle) noexcept {
    return handle.entry_;
  }
};

}  // namespace papiary::detail
