#pragma once

// The values that PAPI's reading spoils beyond repair, and that are read where PAPI reads them.

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/papi/detail/names/event_files.hpp"
#include "papiary/papi/event.hpp"

namespace papiary::detail {

class DirectSource {
 public:
  DirectSource() = default;
  DirectSource(const DirectSource&) = delete;
  DirectSource& operator=(const DirectSource&) = delete;
  virtual ~DirectSource() = default;

  // False, with errno set, if the source cannot be read.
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
  // As in "lo:rx:packets". PAPI 7.1 and 7.2 drop the last letter.
  explicit NetCounter(std::string_view name) : interface_{take_until(name, ":")} {
    std::string_view columns =
        "rx:bytes rx:packets rx:errors rx:dropped rx:fifo rx:frame rx:compressed rx:multicast "
        "tx:bytes tx:packets tx:errors tx:dropped tx:fifo tx:colls tx:carrier tx:compressed";
    while (!columns.empty() && !take_until(columns, " ").starts_with(name)) ++column_;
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

// A number in a file of /sys. Where PAPI cannot read one it gives 0, -1000000 or the last value of
// another event, and it passes an InfiniBand counter that was cleared for a small count.
class FileNumber final : public DirectSource {
 public:
  FileNumber(const Site& site, std::string path) : path_{std::move(path)} {
    if (!read(first_)) fail_to_read(site, path_);
  }

  [[nodiscard]] long long first() const noexcept { return first_; }

  bool read(long long& value) noexcept override {
    const int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    char text[32] = {};
    const int error = ::read(file, text, sizeof text - 1) < 0 ? errno : ENODATA;
    close(file);
    char* end = nullptr;
    value = std::strtoll(text, &end, 10);
    if (end == text) errno = error;
    return end != text;
  }

 private:
  std::string path_;
  long long first_ = 0;
};

// PAPI's powercap component gives the whole counter until that first moves, and allows for one wrap
// in a run.
class PowercapEnergy final : public DirectSource {
 public:
  PowercapEnergy(const Site& site, std::string_view folder)
      : energy_{site, concat({folder, "energy_uj"})},
        range_{FileNumber{site, concat({folder, "max_energy_range_uj"})}.first()} {}

  bool read(long long& value) noexcept override {
    long long now = 0;
    if (!energy_.read(now)) return false;
    value = total_ += now - last_ + (now < last_ ? range_ : 0);
    last_ = now;
    return true;
  }

 private:
  FileNumber energy_;
  long long range_;
  long long last_ = energy_.first();
  long long total_ = 0;
};

// Null for an event that PAPI reads right. Throws if the event's file cannot be read.
inline std::unique_ptr<DirectSource> direct_source(const Site& site, const EventRecord& record) {
  using Source = std::unique_ptr<DirectSource>;
  const bool sum = record.kind == Kind::sum;
  if (record.counter != nullptr) return Source{sum ? new OwnCounter{record} : nullptr};
  std::string_view name = record.name;
  const std::string_view component = take_prefix(name, ":::");
  if (component == "net") return Source{new NetCounter{name}};
  if (component == "coretemp") return Source{new FileNumber{site, hwmon_file(name)}};
  if (component == "infiniband") return Source{new FileNumber{site, infiniband_file(name)}};
  if (component != "powercap") return nullptr;
  if (sum) return Source{new PowercapEnergy{site, powercap_folder(name)}};
  return Source{new FileNumber{site, powercap_file(name)}};
}

}  // namespace papiary::detail
