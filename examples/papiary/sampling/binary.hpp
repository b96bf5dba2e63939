#pragma once

// A program or library that a sampled process has mapped. It is read when a sample first needs it.

#include <elfutils/libdw.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sampling/symbols.hpp"

namespace command::sampling {

// What a binary says of one address.
struct Place {
  std::optional<Function> function;
  std::unique_ptr<Dwarf_Frame, EndWith<::free>> rules;  // How to find the caller; may be null.
};

// Where a binary's file may be found, while it is still the one that was mapped.
struct BinaryFile {
  std::vector<std::string> paths;
  FileVersion version;

  // Empty if the file is gone, or has changed.
  [[nodiscard]] std::string path() const {
    const auto is_it = [&](const std::string& one) { return FileVersion::at(one) == version; };
    const auto found = std::ranges::find_if(paths, is_it);
    return found != paths.end() ? *found : "";
  }
};

class Binary {
 public:
  // Without a file, its code has neither names nor callers.
  explicit Binary(std::string name, std::shared_ptr<const BinaryFile> file = {})
      : name_{std::move(name)}, file_{std::move(file)} {}

  // The kernel's library, with clock_gettime. The watcher has the same as the program.
  static std::shared_ptr<Binary> vdso() {
    auto binary = std::make_shared<Binary>("[vdso]");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
    if (const auto* const header = reinterpret_cast<ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR))) {
      binary->image_.assign(reinterpret_cast<const char*>(header),
                            header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize);
    }
    return binary;
  }

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const std::shared_ptr<const BinaryFile>& file() const noexcept { return file_; }

  // Whether all its code is MPI's. A program that has MPI linked in defines MPI's functions too.
  [[nodiscard]] bool is_mpi_library() const noexcept {
    return symbols_.define_mpi() && name_.ends_with(".so") && name_.find("mpi") != name_.npos;
  }

  // The address that the binary's own tables have for a byte of its file.
  Address address_of(std::uint64_t offset) {
    if (!std::exchange(is_read_, true)) read();
    for (const GElf_Phdr& segment : segments_) {
      if (offset - segment.p_offset < segment.p_filesz)
        return segment.p_vaddr + (offset - segment.p_offset);
    }
    return 0;
  }

  std::shared_ptr<const Place> place_at(Address address) {
    constexpr std::size_t most_kept = 2000;
    if (places_.size() > most_kept) places_.clear();
    std::shared_ptr<const Place>& known = places_[address];
    if (known) return known;
    Dwarf_Frame* rules = nullptr;
    if (dwarf_cfi_addrframe(frames_.get(), address, &rules) != 0) rules = nullptr;
    return known = std::make_shared<Place>(
               Place{symbols_.function_at(address), decltype(Place::rules){rules}});
  }

  // Whether whole stacks have had this binary inside an MPI call, and outside one. That tells
  // whether a cut-off stack which ends in it was inside MPI.
  bool was_inside_mpi = false;
  bool was_outside_mpi = false;

 private:
  void read() {
    if (file_) {
      const std::string path = file_->path();
      elf_ = ElfReader{path, ElfReader::Access::copies};
      debug_ = elf_.debug_file(path, ElfReader::Access::copies);
    } else if (!image_.empty()) {
      elf_ = ElfReader{image_};
    }
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf_.get(), i, &segment) != nullptr; ++i) {
      if (segment.p_type == PT_LOAD) segments_.push_back(segment);
    }
    if (!segments_.empty()) frames_.reset(dwarf_getcfi_elf(elf_.get()));
    symbols_ = Symbols{elf_, debug_};
    elf_.close_file();
    debug_.close_file();
  }

  std::string name_;
  std::shared_ptr<const BinaryFile> file_;
  std::string image_;  // In place of a file.
  bool is_read_ = false;
  ElfReader elf_;
  ElfReader debug_;
  std::vector<GElf_Phdr> segments_;
  std::unique_ptr<Dwarf_CFI, EndWith<dwarf_cfi_end>> frames_;
  Symbols symbols_;
  std::unordered_map<Address, std::shared_ptr<const Place>> places_;
};

}  // namespace command::sampling
