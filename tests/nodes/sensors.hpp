#pragma once

// The hardware's side of the simulated sensors: the files that tests/nodes/run has made.

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>

namespace papiary::test {

inline constexpr const char* energy_file = "/sys/class/powercap/intel-rapl:0/energy_uj";
inline constexpr const char* limit_file =
    "/sys/class/powercap/intel-rapl:0/constraint_0_power_limit_uw";
inline constexpr const char* temperature_file = "/sys/class/hwmon/hwmon0/temp1_input";
inline constexpr const char* sent_file =
    "/sys/class/infiniband/mlx5_0/ports/1/counters/port_xmit_data";
inline constexpr const char* registers_file = "/dev/cpu/0/msr";
inline constexpr long long energy_range = 262'143'328'850;

// In place and in one call, so that a reader on another thread never finds the file empty.
inline void overwrite(const char* path, const void* bytes, std::size_t size, off_t at = 0) {
  const int file = open(path, O_WRONLY);
  const bool written = pwrite(file, bytes, size, at) > 0;
  close(file);
  if (!written) throw std::runtime_error{std::string{"cannot write "} + path};
}

inline void set_number(const char* path, long long number) {
  std::string text = std::to_string(number);
  text.resize(20, '\n');
  overwrite(path, text.data(), text.size());
}

inline long long number_in(const char* path) {
  long long number = 0;
  std::ifstream{path} >> number;
  return number;
}

inline void use_powercap_joules(long long joules) {
  set_number(energy_file, (number_in(energy_file) + joules * 1'000'000) % energy_range);
}

// The register has 32 bits, and 16384 steps to the joule.
inline void use_rapl_joules(long long joules) {
  static std::uint32_t steps = 0;
  steps += static_cast<std::uint32_t>(joules * 16384);
  overwrite(registers_file, &steps, sizeof steps, 0x611);
}

inline void set_thermal_design_watts(int watts) {
  const auto eighths = static_cast<std::uint16_t>(watts * 8);
  overwrite(registers_file, &eighths, sizeof eighths, 0x614);
}

inline void send_words(long long words) { set_number(sent_file, number_in(sent_file) + words); }

inline void write_bytes(long long bytes) {
  const std::string text(static_cast<std::size_t>(bytes), 'x');
  const int file = open("/dev/null", O_WRONLY);
  const bool written = write(file, text.data(), text.size()) == bytes;
  close(file);
  if (!written) throw std::runtime_error{"cannot write /dev/null"};
}

// To a socket of its own, on the loopback interface of the node's own network.
inline void send_packets(long long packets) {
  const int own = socket(AF_INET, SOCK_DGRAM, 0);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  inet_pton(AF_INET, "127.0.0.1", &address.sin_addr);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(own, generic, size) != 0) throw std::runtime_error{"cannot bind to the loopback"};
  getsockname(own, generic, &size);
  for (long long i = 0; i < packets; ++i) sendto(own, "x", 1, 0, generic, size);
  close(own);
}

/// From now on the modes of files hold for this thread, although it is root's.
inline void drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  if (syscall(SYS_capset, &header, none.data()) != 0) throw std::runtime_error{"capset failed"};
}

/// Sees who reads a file, from the moment at which it is made.
class ReadWatch {
 public:
  // With the closes between them, the kernel does not merge the reads.
  explicit ReadWatch(const char* path) { inotify_add_watch(watch_, path, IN_ACCESS | IN_CLOSE); }
  ReadWatch(const ReadWatch&) = delete;
  ReadWatch& operator=(const ReadWatch&) = delete;
  ~ReadWatch() { close(watch_); }

  /// Waits for a read, and returns how many there have been since the last call.
  [[nodiscard]] int wait() const {
    int reads = 0;
    while (reads == 0) {
      std::array<char, 1000 * sizeof(inotify_event)> bytes{};
      const ssize_t size = read(watch_, bytes.data(), bytes.size());
      for (ssize_t at = 0; at < size; at += static_cast<ssize_t>(sizeof(inotify_event))) {
        inotify_event event;
        std::memcpy(&event, bytes.data() + at, sizeof event);
        if (event.mask == IN_ACCESS) ++reads;
      }
    }
    return reads;
  }

 private:
  int watch_ = inotify_init1(0);
};

}  // namespace papiary::test
