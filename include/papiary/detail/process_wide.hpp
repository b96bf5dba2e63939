#pragma once

// State of which a process has one copy, whatever its libraries hide.
//
// A version script, -Bsymbolic or dlopen gives a library its own copy of every variable. So the
// copies meet in a list of named objects, whose address each module keeps in a note. An object
// lives in the module that asked for it first, and is never destroyed: statics may use it to the
// very end.

#include <atomic>
#include <cstddef>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "papiary/detail/keep_loaded.hpp"
#include "papiary/detail/modules.hpp"

namespace papiary::detail {

struct SharedObject {
  // Modules that were built with another standard library, or its debug mode, share nothing.
  static constexpr std::size_t own_layout = sizeof(std::string) * 1000 + sizeof(std::vector<int>);

  const char* name;
  const void* scope;
  std::size_t layout;
  void* object;
  const SharedObject* next;
};

using SharedObjects = std::atomic<const SharedObject*>;

// The process's list. It keeps the calling module loaded, since shared objects will point into it.
[[gnu::visibility("hidden"), gnu::noinline]] inline SharedObjects& shared_objects() noexcept {
  PAPIARY_DETAIL_NOTE(PAPIARY_DETAIL_ABI, 0);
  static constinit SharedObjects own_list{nullptr};
  static constinit std::atomic<SharedObjects*> known{nullptr};
  if (SharedObjects* const list = known) return *list;

  keep_loaded(&own_list);
  void* list = &own_list;
  // The outer walk is a lock that every module has, so two cannot both take themselves for the
  // first.
  for_each_module([&](const Module& /*first*/) {
    for_each_note(PAPIARY_DETAIL_ABI, [&](const Module& /*module*/, void*& word) {
      if (void* const found = __atomic_load_n(&word, __ATOMIC_ACQUIRE)) list = found;
    });
    for_each_note(PAPIARY_DETAIL_ABI, [&](const Module& /*module*/, void*& word) {
      __atomic_store_n(&word, list, __ATOMIC_RELEASE);
    });
    return true;
  });
  return *(known = static_cast<SharedObjects*>(list));
}

// The object that is listed under the entry's name, which is the entry's own if there is none yet.
inline void* find_or_list(SharedObjects& list, SharedObject& entry) noexcept {
  entry.next = list;
  do {
    for (const SharedObject* other = entry.next; other != nullptr; other = other->next) {
      if (std::strcmp(other->name, entry.name) == 0 && other->scope == entry.scope &&
          other->layout == entry.layout) {
        return other->object;
      }
    }
  } while (!list.compare_exchange_weak(entry.next, &entry));
  return entry.object;
}

// Tells apart objects of one name that must stay apart, by an address.
using Scope = const void* (*)() noexcept;

// A module that hides a C++ run time of its own defines this, as the recorder of `papiary run`
// does. The program may have replaced operator new, so neither can free what the other has
// allocated.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char papiary_own_heap;

[[gnu::visibility("hidden")]] inline const void* this_heap() noexcept { return &papiary_own_heap; }

// The `Scope` of objects that own no memory.
inline const void* any_heap() noexcept { return nullptr; }

// The process's one `T`. Each type has one name. Making a `T` must not need a lock of papiary's.
template <class T>
[[gnu::visibility("hidden")]] T& process_wide(const char* name, Scope scope = this_heap) noexcept {
  static constinit std::atomic<T*> known{nullptr};
  if (T* const object = known.load(std::memory_order_acquire)) [[likely]]
    return *object;

  // Before the guard of the statics below, which must not wait for the loader.
  SharedObjects& list = shared_objects();
  alignas(T) static constinit std::byte room[sizeof(T)]{};
  static SharedObject entry{name, scope(), SharedObject::own_layout, new (room) T{}, nullptr};
  static void* const object = find_or_list(list, entry);
  return *(known = static_cast<T*>(object));
}

template <class T>
struct ThreadLocal {
  T& (*get)() noexcept = []() noexcept -> T& {
    static constinit thread_local T value{};
    return value;
  };
};

// The same, with one `T` for each thread.
template <class T>
T& thread_wide(const char* name, Scope scope = this_heap) noexcept {
  return process_wide<ThreadLocal<T>>(name, scope).get();
}

}  // namespace papiary::detail
