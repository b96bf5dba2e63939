// Reads the headers of ELF files, to tell what a library needs and whether a program can be
// profiled.

#include "elf_file.hpp"

#include <link.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace command {
namespace {

// A file that cannot be read, or is no ELF file, has no segments.
class ElfFile {
 public:
  explicit ElfFile(const char* path) : file_{path, std::ios::binary} {
    if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0) return;
    for (std::size_t i = 0; i < header_.e_phnum && file_; ++i)
      segments_.push_back(at<ElfW(Phdr)>(header_.e_phoff + i * header_.e_phentsize));
  }

  [[nodiscard]] bool is_elf() const { return !segments_.empty(); }

  [[nodiscard]] bool is_for_machine_of(const ElfFile& other) const {
    return header_.e_ident[EI_CLASS] == other.header_.e_ident[EI_CLASS] &&
           header_.e_machine == other.header_.e_machine;
  }

  // A dynamic program names its loader. The loader itself, run as a program, has a soname instead.
  [[nodiscard]] bool is_dynamic() {
    return std::ranges::count(segments_, ElfW(Word){PT_INTERP}, &ElfW(Phdr)::p_type) > 0 ||
           !entries(DT_SONAME).empty();
  }

  [[nodiscard]] std::vector<std::string> needed() {
    std::vector<std::string> names;
    for (const std::size_t table : entries(DT_STRTAB)) {
      for (const std::size_t name : entries(DT_NEEDED)) {
        file_.seekg(static_cast<std::streamoff>(offset_of(table) + name));
        std::getline(file_, names.emplace_back(), '\0');
      }
    }
    return names;
  }

 private:
  template <class Record>
  Record at(std::size_t offset) {
    Record record{};
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  }

  // The values of the dynamic section's entries of one kind.
  std::vector<std::size_t> entries(int tag) {
    std::vector<std::size_t> values;
    for (const ElfW(Phdr) & segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (std::size_t place = 0; place < segment.p_filesz && file_; place += sizeof(ElfW(Dyn))) {
        const auto entry = at<ElfW(Dyn)>(segment.p_offset + place);
        if (entry.d_tag == tag) values.push_back(entry.d_un.d_val);
      }
    }
    return values;
  }

  [[nodiscard]] std::size_t offset_of(std::size_t address) const {
    for (const ElfW(Phdr) & segment : segments_) {
      if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
        return segment.p_offset + address - segment.p_vaddr;
    }
    return 0;
  }

  std::ifstream file_;
  ElfW(Ehdr) header_ = at<ElfW(Ehdr)>(0);
  std::vector<ElfW(Phdr)> segments_;
};

bool is_program(const std::string& path, struct stat& status) {
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::vector<std::string> needed_libraries(const char* path) { return ElfFile{path}.needed(); }

std::string found_on_path(const std::string& name) {
  const char* const path = std::getenv("PATH");
  if (path == nullptr || name.find('/') != name.npos) return name;
  std::istringstream folders{path};
  struct stat status{};
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string file = (folder.empty() ? "." : folder) + '/' + name;
    if (is_program(file, status)) return file;
  }
  return name;
}

Obstacle obstacle_in(const std::string& path) {
  struct stat status{};
  if (!is_program(path, status)) return {};
  if (access(path.c_str(), R_OK) != 0) return {"cannot be read", false, true};
  ElfFile program{path.c_str()};
  if (!program.is_elf()) return {};
  if ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid())
    return {"is setuid", true, true};
  if ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid())
    return {"is setgid", true, true};
  if (getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0)
    return {"has file capabilities", true, true};
  if (!program.is_for_machine_of(ElfFile{"/proc/self/exe"}))
    return {"is built for another architecture", true};
  return {program.is_dynamic() ? "" : "is statically linked"};
}

}  // namespace command
