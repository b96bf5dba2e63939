#pragma once

// Opens programs and libraries with libelf. libdwfl is not used, since it would ask a debuginfod
// server for files.

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <papiary/profile/detail/output/output.hpp>
#include <string>
#include <vector>

#include "link/connection.hpp"

namespace command::sampling {

// A file as it was at one time. Any change to the file makes another version.
struct FileVersion {
  explicit FileVersion(const struct stat& status) noexcept
      : inode{status.st_ino},
        size{status.st_size},
        changed{status.st_ctim.tv_sec * second + status.st_ctim.tv_nsec} {}

  // Empty for all but a plain file, since opening a device may do something.
  static std::optional<FileVersion> at(const std::string& path) noexcept {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileVersion{status};
  }

  auto operator<=>(const FileVersion&) const = default;

  ino_t inode;
  off_t size;
  Nanoseconds changed;  // By the calendar's clock.
};

// For the handles of libelf and libdw.
template <auto End>
struct EndWith {
  void operator()(auto* handle) const noexcept { End(handle); }
};

// It is null if the file cannot be read or is no ELF file. libelf's functions fail on null.
class ElfReader {
 public:
  // If a mapped file is cut short, reading it kills the watcher. So a file is mapped only for its
  // debug information, and only if a copy for each of a node's ranks would take too much memory.
  enum class Access { copies, maps_if_large };

  ElfReader() = default;

  ElfReader(const std::string& path, Access access) {
    elf_version(EV_CURRENT);
    constexpr off_t large = 32'000'000;
    const std::optional<FileVersion> version = FileVersion::at(path);
    if (!version) return;
    file_ = Descriptor{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    const bool maps = access == Access::maps_if_large && version->size > large;
    elf_.reset(elf_begin(file_.get(), maps ? ELF_C_READ_MMAP : ELF_C_READ, nullptr));
  }

  // The image must outlive the reader.
  explicit ElfReader(std::string& image) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(image.data(), image.size()));
  }

  [[nodiscard]] Elf* get() const noexcept { return elf_.get(); }

  // Closes the descriptor. What has been read stays usable.
  void close_file() noexcept {
    elf_cntl(get(), ELF_C_FDDONE);
    file_ = Descriptor{};
  }

  // Calls `use(section, header)` for each.
  template <class Use>
  void for_each_section(Use use) const {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(get(), section)) != nullptr;) {
      if (GElf_Shdr header; gelf_getshdr(section, &header) != nullptr) use(section, header);
    }
  }

  // The file with the symbols and lines that were stripped from this one, which is at `path`.
  [[nodiscard]] ElfReader debug_file(const std::string& path, Access access) const {
    const std::string id = build_id();
    if (id.empty()) return {};
    std::vector<std::string> places{"/usr/lib/debug/.build-id/" + id.substr(0, 2) + '/' +
                                    id.substr(2) + ".debug"};
    GElf_Word checksum = 0;
    if (const char* const name = dwelf_elf_gnu_debuglink(get(), &checksum)) {
      const std::string folder = path.substr(0, path.rfind('/') + 1);
      places.insert(places.end(), {folder + name, folder + ".debug/" + name});
    }
    for (const std::string& place : places) {
      if (ElfReader other{place, access}; other.build_id() == id) return other;
    }
    return {};
  }

 private:
  // In hexadecimal; empty if there is none.
  [[nodiscard]] std::string build_id() const {
    const void* bytes = nullptr;
    const ssize_t size = get() != nullptr ? dwelf_elf_gnu_build_id(get(), &bytes) : 0;
    std::string id;
    for (ssize_t i = 0; i < size; ++i)
      id += papiary::detail::hex_byte(static_cast<const char*>(bytes)[i]);
    return id;
  }

  Descriptor file_;
  std::unique_ptr<Elf, EndWith<elf_end>> elf_;
};

}  // namespace command::sampling
