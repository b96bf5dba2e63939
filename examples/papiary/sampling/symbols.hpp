#pragma once

// The functions of one program or library, by address.

#include <algorithm>
#include <cstdint>
#include <papiary/papi/detail/names/spelling.hpp>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "sampling/elf_reader.hpp"
#include "sampling/symbol_names.hpp"

namespace command::sampling {

using Address = std::uint64_t;

struct Function {
  std::string name;
  bool is_mpi_call = false;
};

class Symbols {
 public:
  Symbols() = default;

  // The readers must outlive the symbols.
  Symbols(const ElfReader& file, const ElfReader& debug_file) {
    add_those_of(file);
    add_those_of(debug_file);
    std::ranges::sort(symbols_, {}, &Symbol::start);
  }

  [[nodiscard]] bool define_mpi() const noexcept { return define_mpi_; }

  // Empty for code that no symbol covers.
  [[nodiscard]] std::optional<Function> function_at(Address address) const {
    const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
    if (after == symbols_.begin()) return std::nullopt;
    std::string_view best;
    for (auto alias = std::ranges::lower_bound(symbols_, after[-1].start, {}, &Symbol::start);
         alias != after; ++alias) {
      if (address - alias->start >= alias->size) continue;
      const std::string_view name = without_version(alias->name);
      if (is_mpi_call(name)) return Function{mpi_call_name(name), true};
      if (best.empty() || plainness(name) < plainness(best)) best = name;
    }
    return best.empty() ? std::nullopt : std::optional{Function{function_name(best)}};
  }

 private:
  struct Symbol {
    Address start;
    std::uint64_t size;
    const char* name;
  };

  static std::string_view without_version(std::string_view name) noexcept {
    return name.substr(0, name.find('@'));
  }

  static bool is_of_pmpi(std::string_view name) noexcept {
    return papiary::detail::same_ignoring_case(name.substr(0, 5), "pmpi_");
  }

  // Of a function's aliases, the one with the least of this is shown: people know `malloc`, and not
  // `__libc_malloc`.
  static std::tuple<std::size_t, std::size_t, std::string_view> plainness(std::string_view name) {
    return {name.find_first_not_of('_'), name.size(), name};
  }

  // A program's own function may start with MPI_ too. MPI's has a twin that starts with PMPI_, and
  // a tool's wrapper calls that twin.
  [[nodiscard]] bool is_mpi_call(std::string_view name) const {
    return is_of_pmpi(name) || name.starts_with("papiary_wrap_MPI_") ||
           with_twin_.contains(papiary::detail::lower_case(name));
  }

  void add_those_of(const ElfReader& file) {
    file.for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
      if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) return;
      Elf_Data* const table = elf_getdata(section, nullptr);
      GElf_Sym symbol;
      for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
        if (const char* const name = elf_strptr(file.get(), header.sh_link, symbol.st_name))
          add(symbol, name);
      }
    });
  }

  void add(const GElf_Sym& symbol, const char* name) {
    const bool is_defined = symbol.st_shndx != SHN_UNDEF;
    if (is_of_pmpi(name)) {
      with_twin_.insert(papiary::detail::lower_case(without_version(name + 1)));
      define_mpi_ = define_mpi_ || is_defined;
    }
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    if (is_defined && symbol.st_size > 0 && (type == STT_FUNC || type == STT_GNU_IFUNC))
      symbols_.push_back({symbol.st_value, symbol.st_size, name});
  }

  std::vector<Symbol> symbols_;
  std::set<std::string> with_twin_;  // In lower case.
  bool define_mpi_ = false;
};

}  // namespace command::sampling
