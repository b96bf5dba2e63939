// Finds the definitions of MPI's calls that the program would have used without the core.

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <vector>

#include "preload/core.hpp"

namespace command::core {
namespace {

// A failure is not left for the program's next call of `dlerror`.
void* look_up(void* handle, const char* name) noexcept {
  void* const definition = dlsym(handle, name);
  if (definition == nullptr) dlerror();
  return definition;
}

void* handle_of(const std::string& library) noexcept {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) dlerror();
  return handle;
}

// An interpreter such as Python loads MPI for one module alone, where RTLD_NEXT does not look.
// Null until such a module is loaded.
void* module_with_mpi() noexcept try {
  static constinit std::atomic<void*> known{nullptr};
  if (known != nullptr) return known;
  std::vector<std::string> files;
  for_each_module([&](const Module& module) {
    if (*module.file != '\0') files.emplace_back(module.file);
    return false;
  });
  const auto has_mpi = [](const std::string& file) { return definition_in(file, "MPI_Init"); };
  const auto first = std::ranges::find_if(files, has_mpi);
  return known = first != files.end() ? handle_of(*first) : nullptr;
} catch (const std::bad_alloc&) {
  return nullptr;
}

template <class T>
T* at(std::uintptr_t address) noexcept {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct WeakReference {
  const char* name;
  void** place;
  bool is_read_only;
};

const Segment* segment_of(const Module& module, std::uint32_t type) noexcept {
  const std::span segments{module.segments, module.segment_count};
  const auto found = std::ranges::find(segments, type, &Segment::type);
  return found != segments.end() ? &*found : nullptr;
}

// The loader makes the whole pages of this segment read-only once it has bound the references.
bool is_read_only(const Module& module, std::uintptr_t address) noexcept {
  const Segment* const segment = segment_of(module, PT_GNU_RELRO);
  if (segment == nullptr) return false;
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  return address / page >= segment->address / page &&
         address / page < (segment->address + segment->size) / page;
}

void add_weak_references(const Module& module, const Module& core,
                         std::vector<WeakReference>& references) {
  const Segment* const dynamic = segment_of(module, PT_DYNAMIC);
  if (dynamic == nullptr) return;
  const auto entry = [&](Elf64_Sxword tag) {
    const auto* found = at<const Elf64_Dyn>(module.base + dynamic->address);
    while (found->d_tag != DT_NULL && found->d_tag != tag) ++found;
    return found->d_tag == tag ? found->d_un.d_val : 0;
  };
  // The loader adds the module's base to these on most CPUs.
  const auto table = [&](Elf64_Sxword tag) {
    return entry(tag) < module.base ? entry(tag) + module.base : entry(tag);
  };
  const auto* const symbols = at<const Elf64_Sym>(table(DT_SYMTAB));
  const std::span relocations{at<const Elf64_Rela>(table(DT_RELA)),
                              entry(DT_RELASZ) / sizeof(Elf64_Rela)};
  for (const Elf64_Rela& relocation : relocations.subspan(entry(DT_RELACOUNT))) {
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (ELF64_ST_BIND(symbol.st_info) != STB_WEAK || symbol.st_shndx != SHN_UNDEF) continue;
    void** const place = at<void*>(module.base + relocation.r_offset);
    if (!core.holds(*place)) continue;
    references.push_back({at<const char>(table(DT_STRTAB) + symbol.st_name), place,
                          is_read_only(module, relocation.r_offset)});
  }
}

void clear(const WeakReference& reference) noexcept {
  const auto size = static_cast<std::uintptr_t>(getpagesize());
  void* const page = at<void>(reinterpret_cast<std::uintptr_t>(reference.place) / size * size);
  if (mprotect(page, size, PROT_READ | PROT_WRITE) != 0) return;
  *reference.place = nullptr;
  if (reference.is_read_only) mprotect(page, size, PROT_READ);
}

}  // namespace

void* definition_in(const std::string& library, const char* name) noexcept {
  void* const handle = handle_of(library);
  if (handle == nullptr) return nullptr;
  void* const definition = look_up(handle, name);
  dlclose(handle);
  return definition;
}

void* hidden_definition(const char* name) noexcept {
  if (void* const definition = look_up(RTLD_NEXT, name)) return definition;
  void* const module = module_with_mpi();
  return module != nullptr ? look_up(module, name) : nullptr;
}

void* required_definition(const char* name) noexcept {
  if (void* const definition = hidden_definition(name)) return definition;
  std::fprintf(stderr, "papiary: the program calls %s, which none of its libraries has\n", name);
  std::_Exit(127);
}

std::string file_of(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fname : "";
}

void clear_weak_references() noexcept try {
  Module core{};
  for_each_module([&](const Module& module) {
    return (core = module).holds(reinterpret_cast<const void*>(clear));
  });
  std::vector<WeakReference> references;
  for_each_module([&](const Module& module) {
    add_weak_references(module, core, references);
    return false;
  });
  for (const WeakReference& reference : references) {
    if (std::strstr(reference.name, "MPI_") != nullptr &&
        hidden_definition(reference.name) == nullptr)
      clear(reference);
  }
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): few programs have any.
}

}  // namespace command::core
