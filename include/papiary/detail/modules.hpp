#pragma once

// The program and its shared libraries, and the notes that module_note.hpp has left in them.
//
// The loader's structures are declared here, because <link.h> would give the user's file thousands
// of macros with names such as DT_NULL.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "papiary/detail/module_note.hpp"
#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// ELF's program header.
struct Segment {
  static constexpr std::uint32_t loaded = 1;
  static constexpr std::uint32_t notes = 4;

  std::uint32_t type;
#ifdef __LP64__
  std::uint32_t flags;
#endif
  std::uintptr_t offset, address, physical_address, size_in_file, size;
#ifndef __LP64__
  std::uint32_t flags;
#endif
  std::uintptr_t alignment;
};

// The start of the loader's dl_phdr_info.
struct Module {
  std::uintptr_t base;
  const char* file;  // Empty for the program.
  const Segment* segments;
  std::uint16_t segment_count;

  [[nodiscard]] bool holds(const void* pointer) const noexcept {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(pointer) - base;
    bool held = false;
    for (const Segment& segment : std::span{segments, segment_count}) {
      held = held || (segment.type == Segment::loaded && address - segment.address < segment.size);
    }
    return held;
  }

  // Calls `use(word)` for the word of each of papiary's notes of that type.
  template <class Use>
  void for_each_word(std::uint32_t type, Use use) const {
    const std::uint32_t wanted[] = {sizeof "papiary", sizeof(std::int32_t), type};
    for (const Segment& segment : std::span{segments, segment_count}) {
      // Notes of another alignment are laid out in another way, and are never papiary's.
      if (segment.type != Segment::notes || segment.alignment != 4) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      char* note = reinterpret_cast<char*>(base + segment.address);
      for (const char* const end = note + segment.size; note + sizeof wanted <= end;) {
        std::uint32_t sizes[2];
        std::memcpy(sizes, note, sizeof sizes);
        const char* const name = note + sizeof wanted;
        char* const content = note + sizeof wanted + padded(sizes[0]);
        if (std::memcmp(note, wanted, sizeof wanted) == 0 && std::strcmp(name, "papiary") == 0) {
          std::int32_t distance = 0;
          std::memcpy(&distance, content, sizeof distance);
          use(*reinterpret_cast<void**>(content + distance));
        }
        note = content + padded(sizes[1]);
      }
    }
  }

  static std::size_t padded(std::size_t size) noexcept { return (size + 3) / 4 * 4; }
};

int iterate_modules(int (*visit)(Module*, std::size_t, void*),
                    void* data) __asm__("dl_iterate_phdr");

// Calls `use(module)` until that returns true. Meanwhile the loader lets no module come or go, and
// no other thread walk them.
template <class Use>
void for_each_module(Use use) {
  iterate_modules([](Module* module, std::size_t /*size*/,
                     void* data) { return (*static_cast<Use*>(data))(*module) ? 1 : 0; },
                  &use);
}

// Calls `use(module, word)` for each of papiary's notes of that type in the process.
template <class Use>
void for_each_note(std::uint32_t type, Use use) {
  for_each_module([&](const Module& each) {
    each.for_each_word(type, [&](void*& word) { use(each, word); });
    return false;
  });
}

}  // namespace papiary::detail
