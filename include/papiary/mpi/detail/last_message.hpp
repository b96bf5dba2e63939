#pragma once

// What `to_code` remembers on each thread: the last exception of any registry, and the last failure
// of each registry.

#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <map>
#include <new>
#include <string>
#include <string_view>

#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

/// A pointer with a value for each thread. A thread_local object would be destroyed before the
/// statics, whose destructors call `to_code`.
template <class T>
class PerThread {
 public:
  explicit PerThread(void (*destroy)(void*)) noexcept
      : destroy_{destroy}, usable_{pthread_key_create(&key_, destroy) == 0} {}

  [[nodiscard]] T* get() const noexcept {
    return usable_ ? static_cast<T*>(pthread_getspecific(key_)) : nullptr;
  }

  /// Takes over `value`, and destroys the old one.
  void reset(T* value) const noexcept {
    destroy_(get());
    if (!usable_ || pthread_setspecific(key_, value) != 0) destroy_(value);
  }

 private:
  void (*destroy_)(void*);
  pthread_key_t key_{};
  bool usable_;
};

struct LastFailure {
  int code = 0;
  std::string message;  // Empty if the code is all that is known.
};

class LastMessage {
 public:
  [[nodiscard]] std::string of_any_registry() const {
    const char* const text = last_exception_.get();
    return text == nullptr ? "" : text;
  }

  /// Null if the registry has not failed on this thread.
  [[nodiscard]] const LastFailure* of_registry(std::string_view registry) const {
    const ByRegistry* const failures = failures_.get();
    if (failures == nullptr) return nullptr;
    const auto found = failures->find(registry);
    return found == failures->end() ? nullptr : &found->second;
  }

  void note_exception(std::string_view registry, int code,
                      const std::exception_ptr& thrown) const noexcept {
    last_exception_.reset(copy_of_message(thrown));
    note_failure(registry, code, last_exception_.get());
  }

  /// `message` may be null.
  void note_failure(std::string_view registry, int code, const char* message) const noexcept {
    keep_this_module_loaded();  // A thread that ends calls `destroy`.
    if (failures_.get() == nullptr) failures_.reset(new (std::nothrow) ByRegistry);
    ByRegistry* const failures = failures_.get();
    if (failures == nullptr) return;
    try {
      auto found = failures->find(registry);
      if (found == failures->end()) found = failures->emplace(registry, LastFailure{}).first;
      found->second = {code, {}};  // First, so that no earlier text stays if the copy fails.
      if (message != nullptr) found->second.message = message;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the code is still returned.
    }
  }

 private:
  using ByRegistry = std::map<std::string, LastFailure, std::less<>>;

  static void destroy(void* failures) noexcept { delete static_cast<ByRegistry*>(failures); }

  static char* copy_of_message(const std::exception_ptr& thrown) noexcept {
    try {
      return strdup(message_for_caller(thrown).c_str());
    } catch (...) {
      return strdup(no_memory_for_words);
    }
  }

  PerThread<char> last_exception_{std::free};
  PerThread<ByRegistry> failures_{destroy};
};

inline const LastMessage& last_message() noexcept {
  return process_wide<LastMessage>("last message");
}

}  // namespace papiary::detail
