#pragma once

// Work whose counts are known beforehand.

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <ctime>

namespace papiary::test {

inline constexpr const char* faults = "perf::PAGE-FAULTS";
inline constexpr const char* minor_faults = "perf::MINOR-FAULTS";
inline constexpr const char* major_faults = "perf::MAJOR-FAULTS";
inline constexpr const char* switches = "perf::CONTEXT-SWITCHES";
inline constexpr const char* task_clock = "perf::TASK-CLOCK";

/// Makes one minor fault for each page. It bypasses the sanitizers, whose shadow would fault too.
[[gnu::noinline]] __attribute__((no_sanitize("address", "thread"))) inline void touch_pages(
    long long pages) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t size = static_cast<std::size_t>(pages) * page;
  const long address =
      syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  syscall(SYS_madvise, address, size, MADV_NOHUGEPAGE);
  auto* const memory = reinterpret_cast<volatile char*>(address);  // NOLINT(performance-*)
  for (std::size_t at = 0; at < size; at += page) {
    memory[at] = 1;
    // TSan holds a signal back until the next atomic operation, and PAPI counts on only after it.
    static_cast<void>(__atomic_load_n(&address, __ATOMIC_RELAXED));
  }
  syscall(SYS_munmap, address, size);
}

inline auto touching(long long pages) {
  return [pages] { touch_pages(pages); };
}

/// Makes one minor fault in the kernel for each page, which a system call fills.
inline void fill_pages_in_kernel(long long pages) {
  const auto size = static_cast<std::size_t>(pages * getpagesize());
  const long address =
      syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  syscall(SYS_madvise, address, size, MADV_NOHUGEPAGE);
  for (long long page = 0; page < pages; ++page) {
    syscall(SYS_getcwd, address + page * getpagesize(), getpagesize());
  }
  syscall(SYS_munmap, address, size);
}

/// Makes a context switch for each sleep.
inline void sleep_times(int count) {
  for (int i = 0; i < count; ++i) usleep(1000);
}

/// Runs exactly so many instructions, an even number, on x86-64 and AArch64.
[[gnu::always_inline]] inline void run_instructions(long long count) {
  long long rounds = count / 2;
#if defined(__aarch64__)
  asm volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__x86_64__)
  asm volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc");
#else
  while (--rounds != 0) asm volatile("");
#endif
}

/// Keeps the CPU busy, in the caller's own code, for so much of the thread's time.
[[gnu::always_inline]] inline void spin_milliseconds(long long count) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000LL + time.tv_nsec / 1000;
  };
  for (const long long end = now() + count * 1000; now() < end;) run_instructions(200'000);
}

}  // namespace papiary::test
