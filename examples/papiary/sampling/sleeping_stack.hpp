#pragma once

// A thread that sleeps gets no samples, so the watcher reads the top of its stack itself.

#include <sys/uio.h>

#include <algorithm>
#include <cstddef>
#include <papiary/profile/detail/output/short_names.hpp>
#include <string>

#include "sampling/team_sums.hpp"

namespace command::sampling {

// Whether the frame is in the run time of C, C++, Fortran or OpenMP.
inline bool is_of_language(const Frame& frame) noexcept {
  const std::string& library = frame.binary->name();
  return library == "libc.so" || library == "libpthread.so" || library == "libstdc++.so" ||
         library == "libgfortran.so" || is_of_openmp(frame);
}

// /proc tells two registers only, so a function that needs another to find its caller ends the
// stack.
inline std::string caller_of_system_call(const AddressSpace& space, const SleepingThread& thread) {
  constexpr std::size_t top_of_stack = 8192;
  Sample sample;
  sample.registers[program_counter] = thread.address;
  sample.registers[stack_pointer] = thread.stack_pointer;
  sample.stack.resize(top_of_stack);
  const iovec own{sample.stack.data(), top_of_stack};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
  const iovec theirs{reinterpret_cast<void*>(thread.stack_pointer), top_of_stack};
  const ssize_t size = process_vm_readv(thread.process, &own, 1, &theirs, 1, 0);
  sample.stack.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));

  const Stack stack = Unwinder{sample}.stack_in(space, now());
  const CallPath path = call_path_of(stack);
  const auto caller = std::ranges::find_if_not(path.frames, is_of_language);
  return caller != path.frames.end() ? short_name(name_of(*caller)) : "";
}

}  // namespace command::sampling
