#pragma once

// The lines of one program or library, from its debug information.

#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sampling/elf_reader.hpp"
#include "sampling/symbols.hpp"

namespace command::sampling {

class SourceLines {
 public:
  explicit SourceLines(const std::string& path) : file_{path, ElfReader::Access::maps_if_large} {
    if (!read_units()) {
      file_ = file_.debug_file(path, ElfReader::Access::maps_if_large);
      read_units();
    }
  }

  // As in "src/pair.cpp:120"; empty if it is not known.
  [[nodiscard]] std::string at(Address address) {
    const auto after = std::ranges::upper_bound(units_, address, {}, &Unit::start);
    if (after == units_.begin() || address >= after[-1].end) return {};
    Dwarf_Line* const line = dwarf_getsrc_die(&after[-1].entry, address);
    const char* const source = dwarf_linesrc(line, nullptr, nullptr);
    int number = 0;
    if (source == nullptr || dwarf_lineno(line, &number) != 0 || number == 0) return {};
    return source + (':' + std::to_string(number));
  }

 private:
  // A range of addresses of one compilation unit. They are listed here, since Clang writes no index
  // of them.
  struct Unit {
    Address start;
    Address end;
    Dwarf_Die entry;
  };

  // libdw unpacks all compressed sections at once, in the watcher of each of a node's ranks.
  [[nodiscard]] bool is_too_large_to_unpack() const {
    constexpr std::uint64_t most = 32'000'000;
    std::uint64_t packed = 0;
    file_.for_each_section([&](Elf_Scn* /*section*/, const GElf_Shdr& header) {
      if ((header.sh_flags & SHF_COMPRESSED) != 0) packed += header.sh_size;
    });
    return packed > most;
  }

  bool read_units() {
    if (file_.get() == nullptr || is_too_large_to_unpack()) return false;
    dwarf_.reset(dwarf_begin_elf(file_.get(), DWARF_C_READ, nullptr));
    Dwarf_Die entry;
    for (Dwarf_CU* unit = nullptr; dwarf_ && dwarf_get_units(dwarf_.get(), unit, &unit, nullptr,
                                                             nullptr, &entry, nullptr) == 0;) {
      Address base = 0;
      Address start = 0;
      Address end = 0;
      for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
        if (start != 0) units_.push_back({start, end, entry});  // At 0 is what the linker dropped.
      }
    }
    std::ranges::sort(units_, {}, &Unit::start);
    if (units_.empty()) dwarf_.reset();
    return !units_.empty();
  }

  ElfReader file_;
  std::unique_ptr<Dwarf, EndWith<dwarf_end>> dwarf_;
  std::vector<Unit> units_;
};

}  // namespace command::sampling
