#pragma once

// The message of the exception that `to_code` last caught on each thread.

#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <string>

#include "papiary/detail/prelude.hpp"
#include "papiary/mpi/detail/causes.hpp"

namespace papiary::detail {

/// A thread_local string would be destroyed before the statics, whose destructors call `to_code`.
class LastMessage {
 public:
  LastMessage() noexcept : usable_{pthread_key_create(&key_, std::free) == 0} {}

  [[nodiscard]] std::string get() const {
    const char* const text = usable_ ? static_cast<char*>(pthread_getspecific(key_)) : nullptr;
    return text == nullptr ? "" : text;
  }

  void set(const std::exception_ptr& thrown) const noexcept {
    if (!usable_) return;
    std::free(pthread_getspecific(key_));
    char* const text = copy_of_message(thrown);
    if (pthread_setspecific(key_, text) != 0) std::free(text);
  }

 private:
  static char* copy_of_message(const std::exception_ptr& thrown) noexcept {
    try {
      return strdup(wording_with_causes(thrown).message.c_str());
    } catch (...) {
      return strdup(no_memory_for_words);
    }
  }

  pthread_key_t key_{};
  bool usable_;
};

PAPIARY_DETAIL_SHARED inline const LastMessage& last_message() noexcept {
  static const LastMessage message;
  return message;
}

}  // namespace papiary::detail
