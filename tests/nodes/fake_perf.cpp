// The kernel's perf_event interface for the simulated server, where qemu-user has none. It is
// preloaded, for programs with one thread. Events count nothing but what `simulate_work` announces,
// and the cache lines of each memmove of a megabyte or more.

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <map>
#include <vector>

namespace {

// Fewer than PAPI says that the CPU has, as with SMT.
constexpr int core_counters = 4;

struct Counter {
  perf_event_attr asked;
  int cpu;
  int leader;
  bool enabled;
  long long count = 0;
  long long time_enabled = 0;
  long long time_running = 0;
};

// By descriptor. It is never destroyed, since files are read and closed until the very end.
std::map<int, Counter>& counters() {
  static auto& all = *new std::map<int, Counter>;
  return all;
}

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int refuse(int error) {
  errno = error;
  return -1;
}

bool is_uncore(const perf_event_attr& asked) { return asked.type >= PERF_TYPE_MAX; }

int open_counter(const perf_event_attr& asked, int thread, int cpu, int leader) {
  if (cpu < 0 && (thread < 0 || is_uncore(asked))) return refuse(EINVAL);
  int members = 0;
  for (const auto& [descriptor, other] : counters()) {
    if (other.leader != leader) continue;
    if (other.cpu != cpu || ++members == core_counters) return refuse(EINVAL);
  }
  const int descriptor = open("/dev/null", O_RDONLY);
  if (descriptor < 0) return -1;
  counters()[descriptor] = {asked, cpu, leader < 0 ? descriptor : leader, asked.disabled == 0};
  return descriptor;
}

}  // namespace

// An uncore event counts it n + 1 times on CPU n. The core's events never take turns,
// so those that find no counter stay at 0.
extern "C" void simulate_work(long long amount) {
  int taken = 0;
  for (auto& [descriptor, counter] : counters()) {
    if (!counter.enabled || !counters().at(counter.leader).enabled) continue;
    counter.time_enabled += amount;
    if (!is_uncore(counter.asked) && ++taken > core_counters) continue;
    counter.time_running += amount;
    counter.count += is_uncore(counter.asked) ? amount * (counter.cpu + 1) : amount;
  }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.

// PAPI calls the C library's ioctl, read and close, and papiary makes those calls through this.
extern "C" long syscall(long number, ...) noexcept {
  std::array<long, 6> in{};
  va_list list;
  va_start(list, number);
  for (long& argument : in) argument = va_arg(list, long);
  va_end(list);
  // NOLINTBEGIN(performance-no-int-to-ptr)
  if (number == SYS_perf_event_open) {
    return open_counter(*reinterpret_cast<const perf_event_attr*>(in[0]), static_cast<int>(in[1]),
                        static_cast<int>(in[2]), static_cast<int>(in[3]));
  }
  const int descriptor = static_cast<int>(in[0]);
  if (number == SYS_ioctl) return ioctl(descriptor, static_cast<unsigned long>(in[1]), in[2]);
  if (number == SYS_read) {
    return read(descriptor, reinterpret_cast<void*>(in[1]), static_cast<size_t>(in[2]));
  }
  // NOLINTEND(performance-no-int-to-ptr)
  if (number == SYS_close) return close(descriptor);
  return next<long(long, ...)>("syscall")(number, in[0], in[1], in[2], in[3], in[4], in[5]);
}

extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list list;
  va_start(list, request);
  void* const argument = va_arg(list, void*);
  va_end(list);
  const auto found = counters().find(descriptor);
  if (found == counters().end()) {
    return next<int(int, unsigned long, ...)>("ioctl")(descriptor, request, argument);
  }
  if (request == PERF_EVENT_IOC_ENABLE) found->second.enabled = true;
  if (request == PERF_EVENT_IOC_DISABLE) found->second.enabled = false;
  if (request == PERF_EVENT_IOC_RESET) found->second.count = 0;
  return 0;
}

extern "C" ssize_t read(int descriptor, void* buffer, size_t size) {
  const auto found = counters().find(descriptor);
  if (found == counters().end()) {
    return next<ssize_t(int, void*, size_t)>("read")(descriptor, buffer, size);
  }
  const Counter& counter = found->second;
  std::vector<long long> words{counter.count};
  if ((counter.asked.read_format & PERF_FORMAT_TOTAL_TIME_RUNNING) != 0) {
    words.insert(words.end(), {counter.time_enabled, counter.time_running});
  }
  if ((counter.asked.read_format & PERF_FORMAT_GROUP) != 0) {
    words[0] = 0;
    for (const auto& [other, member] : counters()) {
      if (member.leader != descriptor) continue;
      words.push_back(member.count);
      ++words[0];
    }
  }
  const size_t bytes = words.size() * sizeof(long long);
  if (bytes > size) return refuse(ENOSPC);
  std::memcpy(buffer, words.data(), bytes);
  return static_cast<ssize_t>(bytes);
}

extern "C" void* memmove(void* to, const void* from, size_t size) noexcept {
  static auto* const real = next<void*(void*, const void*, size_t)>("memmove");
  if (size >= 1'000'000) simulate_work(static_cast<long long>(size / 64));
  return real(to, from, size);
}

extern "C" int close(int descriptor) {
  counters().erase(descriptor);
  return next<int(int)>("close")(descriptor);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
