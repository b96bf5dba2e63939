#pragma once

// What `to_code` remembers on each thread: the last failure of each registry.

#include <pthread.h>

#include <exception>
#include <map>
#include <new>
#include <string>
#include <string_view>

#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

struct LastFailure {
  int code = 0;
  std::string message;  // Empty if the code is all that is known.
};

class LastMessage {
 public:
  /// Null if the registry has not failed on this thread.
  [[nodiscard]] const LastFailure* of_registry(std::string_view registry) const {
    const ByRegistry* const failures = of_this_thread();
    if (failures == nullptr) return nullptr;
    const auto found = failures->find(registry);
    return found == failures->end() ? nullptr : &found->second;
  }

  /// `thrown` is null for a code that was returned.
  void note_failure(std::string_view registry, int code,
                    const std::exception_ptr& thrown) const noexcept {
    keep_this_module_loaded();  // A thread that ends calls `destroy`.
    if (usable_ && of_this_thread() == nullptr) {
      auto* const fresh = new (std::nothrow) ByRegistry;
      if (pthread_setspecific(key_, fresh) != 0) delete fresh;
    }
    ByRegistry* const failures = of_this_thread();
    if (failures == nullptr) return;
    try {
      auto found = failures->find(registry);
      if (found == failures->end()) found = failures->emplace(registry, LastFailure{}).first;
      found->second = {code, {}};  // First, so that no earlier text stays if the copy fails.
      if (thrown) found->second.message = message_for_caller(thrown);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the code is still returned.
    }
  }

 private:
  using ByRegistry = std::map<std::string, LastFailure, std::less<>>;

  static void destroy(void* failures) noexcept { delete static_cast<ByRegistry*>(failures); }

  [[nodiscard]] ByRegistry* of_this_thread() const noexcept {
    return usable_ ? static_cast<ByRegistry*>(pthread_getspecific(key_)) : nullptr;
  }

  // A thread_local object would be destroyed before the statics, whose destructors call `to_code`.
  pthread_key_t key_{};
  bool usable_ = pthread_key_create(&key_, destroy) == 0;
};

inline const LastMessage& last_message() noexcept {
  return process_wide<LastMessage>("last message");
}

}  // namespace papiary::detail
