// Usage: host shared|separate PLUGIN [LIBRARY_ENTRY...]
// Passes papiary's objects and errors between every two modules of the process. The first argument
// says whether the plugin should share the process-wide state or have its own.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

#include "module.hpp"

namespace {

constexpr const char* faults = "perf::PAGE-FAULTS";
constexpr std::size_t pages = 1000;

void require(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) throw std::logic_error{"Failed at line " + std::to_string(where.line())};
}

void touch_pages() {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* memory = mmap(nullptr, pages * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED);
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (std::size_t i = 0; i < pages; ++i) static_cast<volatile char*>(memory)[i * page] = 1;
  munmap(memory, pages * page);
}

bool is_about_pages(double count) { return count >= pages && count < pages + 100; }

void sets_count_across(const Module& a, const Module& b) {
  papiary::EventSet set = a.start(faults);
  touch_pages();
  require(is_about_pages(static_cast<double>(b.stop(set))));
}

void overflows_arrive_across(const Module& other) {
  papiary::EventSet set{faults};
  std::atomic<int> calls{0};
  const papiary::Overflow overflow{set, faults, 100,
                                   [&](const papiary::OverflowSample&) noexcept { ++calls; }};
  require(is_about_pages(static_cast<double>(other.measure(set, touch_pages))));
  require(calls == 10);
}

void sets_share_across(const Module& a, const Module& b) {
  papiary::EventSet host = a.start(faults);
  papiary::EventSet guest = b.start("perf::MINOR-FAULTS");
  touch_pages();
  require(is_about_pages(static_cast<double>(a.stop(guest))));
  require(b.stop(host) >= static_cast<long long>(pages));
}

void regions_nest_across(const Module& a, const Module& b) {
  papiary::Profiler profiler{faults};
  a.in_region(profiler, "outer", [&] { b.in_region(profiler, "inner", touch_pages); });
  const auto statistic = profiler.report().find({"outer", "inner"}, faults);
  require(statistic && is_about_pages(statistic->sum));
}

void papi_errors_cross(const Module& a, const Module& b, bool shared, bool can_count) {
  const auto code = b.catch_papi_error([&] { a.start("NO_SUCH_EVENT"); });
  const auto own = b.catch_papi_error([&] { b.start("NO_SUCH_EVENT"); });
  require(code && code.value() == own.value());
  require(b.is_no_event(code) || !can_count);
  require((code == own) == shared);
}

void mpi_errors_cross(const Module& a, const Module& b, bool shared) {
  const int code = a.register_error();
  require((code == b.register_error()) == shared);
  const std::string text = a.catch_mpi_error([&] { b.check_mpi(code); });
  require(text.find("The iteration diverged") != std::string::npos);
}

const Module* load(void* library, const char* entry) {
  void* function = dlsym(library, entry);
  require(function != nullptr);
  return reinterpret_cast<const Module* (*)()>(function)();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool plugin_shares = std::string{argv[1]} == "shared";
  void* plugin = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL);
  require(plugin != nullptr);

  // The plugin comes first, so that it starts PAPI and leaves the most behind when it is closed.
  std::vector modules{load(plugin, "plugin"), &this_module()};
  for (int i = 3; i < argc; ++i) modules.push_back(load(RTLD_DEFAULT, argv[i]));
  const bool can_count = !modules[0]->catch_papi_error([&] { modules[0]->start(faults); });

  const auto check_every_pair = [&] {
    for (const Module* a : modules) {
      for (const Module* b : modules) {
        papi_errors_cross(*a, *b, plugin_shares || a == b, can_count);
        mpi_errors_cross(*a, *b, plugin_shares || a == b);
        if (!can_count) continue;
        sets_count_across(*a, *b);
        regions_nest_across(*a, *b);
        overflows_arrive_across(*b);
        if (plugin_shares || a == b) sets_share_across(*a, *b);
      }
    }
  };
  check_every_pair();

  dlclose(plugin);
  modules.erase(modules.begin());
  check_every_pair();

  if (const auto available = papiary::probe(faults); !available) {
    std::cout << "SKIPPED: " << available.reason() << '\n';
  } else {
    require(can_count);
  }
  MPI_Finalize();
}
