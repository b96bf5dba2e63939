#pragma once

// Which code each exception type has in one registry.

#include <exception>
#include <vector>

#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/translated_type.hpp"

namespace papiary::detail {

/// It has an entry, or else a function that gives the code of each exception.
struct Translation {
  TranslatedType type;
  EntryPtr entry;
  CodeFunction function = {};
};

/// Oldest first.
using Translations = std::vector<Translation>;

/// The translation of the most derived type that catches the exception, or null. Of two types that
/// do not derive from each other, the older translation wins.
inline const Translation* best_translation(const Translations& translations,
                                           const std::exception_ptr& thrown) {
  const Translation* best = nullptr;
  for (const Translation& next : translations) {
    if (!next.type.catches(thrown)) continue;
    if (best == nullptr || next.type.is_kind_of(best->type)) best = &next;
  }
  return best;
}

}  // namespace papiary::detail
