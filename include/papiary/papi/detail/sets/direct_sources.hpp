#pragma once

// The sums that PAPI's reading spoils beyond repair, and that are read where PAPI reads them.

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "papiary/papi/event.hpp"

namespace papiary::detail {

class DirectSource {
 public:
  DirectSource() = default;
  DirectSource(const DirectSource&) = delete;
  DirectSource& operator=(const DirectSource&) = delete;
  virtual ~DirectSource() = default;

  // False, with errno set, if it cannot be read.
  virtual bool read(long long& value) noexcept = 0;
};

// PAPI keeps one zero point for a software-defined event, which each start on any thread moves.
class OwnCounter final : public DirectSource {
 public:
  explicit OwnCounter(const EventRecord& record) noexcept : bits_{record.counter} {}

  bool read(long long& value) noexcept override {
    using Bits [[gnu::may_alias]] = long long;
    value = __atomic_load_n(static_cast<const Bits*>(bits_), __ATOMIC_RELAXED);
    return true;
  }

 private:
  const void* bits_;
};

// PAPI's net component repeats its last answer for a second, also when the set stops.
class NetCounter final : public DirectSource {
 public:
  // As in "lo:rx:packets".
  explicit NetCounter(std::string_view name) : interface_{take_until(name, ":")} {
    std::string_view columns =
        "rx:bytes rx:packets rx:errors rx:dropped rx:fifo rx:frame rx:compressed rx:multicast "
        "tx:bytes tx:packets tx:errors tx:dropped tx:fifo tx:colls tx:carrier tx:compressed";
    while (!columns.empty() && take_until(columns, " ") != name) ++column_;
  }

  bool read(long long& value) noexcept override {
    std::FILE* const file = std::fopen("/proc/net/dev", "re");
    if (file == nullptr) return false;
    bool found = false;
    for (char line[512]; !found && std::fgets(line, sizeof line, file) != nullptr;) {
      char* at = std::strchr(line, ':');
      if (at == nullptr || trimmed({line, at++}) != interface_) continue;
      for (int column = 0; column <= column_; ++column) value = std::strtoll(at, &at, 10);
      found = true;
    }
    std::fclose(file);
    if (!found) errno = ENODEV;
    return found;
  }

 private:
  std::string interface_;
  int column_ = 0;
};

// PAPI's powercap component gives the whole counter until that first moves, allows for one wrap in
// a run, and reads junk from a file that it may not open.
class PowercapEnergy final : public DirectSource {
 public:
  // As in "ZONE0" or "ZONE0_SUBZONE1".
  PowercapEnergy(const Site& site, std::string_view zone) {
    std::string folder = "/sys/class/powercap/intel-rapl";
    while (!zone.empty()) {
      const std::string_view part = take_until(zone, "_");
      folder += concat({":", part.substr(part.rfind('E') + 1)});
    }
    energy_file_ = folder + "/energy_uj";
    if (!read_number(folder + "/max_energy_range_uj", range_) ||
        !read_number(energy_file_, last_)) {
      const bool denied = errno == EACCES;
      site.fail(
          denied ? PapiErrc::permission : PapiErrc::system,
          {"cannot read the energy in ", folder, ": ", std::strerror(errno),
           denied ? ". Linux lets only root read energy_uj, unless its mode is changed" : ""});
    }
  }

  bool read(long long& value) noexcept override {
    long long now = 0;
    if (!read_number(energy_file_, now)) return false;
    value = total_ += now - last_ + (now < last_ ? range_ : 0);
    last_ = now;
    return true;
  }

 private:
  static bool read_number(const std::string& path, long long& number) noexcept {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    char text[32] = {};
    errno = ENODATA;
    const bool got = ::read(file, text, sizeof text - 1) > 0;
    close(file);
    number = std::strtoll(text, nullptr, 10);
    return got;
  }

  std::string energy_file_;
  long long range_ = 0;
  long long last_ = 0;
  long long total_ = 0;
};

// Null for an event that PAPI reads right.
inline std::unique_ptr<DirectSource> direct_source(const Site& site, const EventRecord& record) {
  if (record.kind != Kind::sum) return nullptr;
  if (record.counter != nullptr) return std::unique_ptr<DirectSource>{new OwnCounter{record}};
  std::string_view name = record.name;
  const std::string_view component = take_prefix(name, ":::");
  if (component == "net") return std::unique_ptr<DirectSource>{new NetCounter{name}};
  if (component != "powercap") return nullptr;
  take_until(name, ":");
  return std::unique_ptr<DirectSource>{new PowercapEnergy{site, name}};
}

}  // namespace papiary::detail
