// Usage: host PLUGIN [LIBRARY_ENTRY...]
// Passes papiary's objects and errors between every two modules of the process, which must all
// have one state.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <source_location>
#include <stdexcept>
#include <string>
#include <thread>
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

std::string repeated(const char* text, int times) {
  return times == 0 ? "" : text + repeated(text, times - 1);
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

void marked_regions_nest_across(const Module& a, const Module& b) {
  const papiary::Profiler profiler{faults};
  const auto collecting = profiler.collect_annotations();
  a.in_marked_region("outer", [&] { b.in_marked_region("inner", touch_pages); });
  const papiary::Report report = profiler.report();
  const auto statistic = report.find({"outer", "inner"}, faults);
  require(statistic && is_about_pages(statistic->sum) && report.problems().empty());
}

// With a lock each, the modules would crash PAPI here.
void all_count_at_once(const std::vector<const Module*>& modules) {
  std::vector<std::jthread> threads;
  for (const Module* module : modules) {
    threads.emplace_back([module] {
      for (int i = 0; i < 200; ++i) module->start(("page-faults" + repeated(":u", i % 50)).c_str());
      sets_count_across(*module, *module);
    });
  }
}

void papi_errors_cross(const Module& a, const Module& b, bool can_count) {
  const auto code = b.catch_papi_error([&] { a.start("NO_SUCH_EVENT"); });
  const auto own = b.catch_papi_error([&] { b.start("NO_SUCH_EVENT"); });
  require(code && code.value() == own.value());
  require(b.is_no_event(code) || !can_count);
  require(code == own);
}

void mpi_errors_cross(const Module& a, const Module& b) {
  const int code = a.register_error();
  require(code == b.register_error());
  const std::string text = a.catch_mpi_error([&] { b.check_mpi(code); });
  require(text.find("The iteration diverged") != std::string::npos);
}

const Module* load(void* library, const char* entry) {
  void* function = dlsym(library, entry);
  require(function != nullptr);
  return reinterpret_cast<const Module* (*)()>(function)();
}

void a_sealed_plugin_is_recorded_or_else_named(const std::string& file) {
  const papiary::Profiler profiler;
  const auto marks_once_loaded = [&] {
    const auto collecting = profiler.collect_annotations();
    reinterpret_cast<void (*)()>(dlsym(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL), "mark"))();
    return profiler.report();
  };
  const papiary::Report late = marks_once_loaded();
  require(late.regions().empty() && late.problems().size() == 1);
  for (const char* words : {"libmarks.so", "papiary_marker_1"}) {
    require(late.problems()[0].message.find(words) != std::string::npos);
  }
  const papiary::Report early = marks_once_loaded();
  require(early.find("marked", "calls") && early.problems().empty());
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  void* plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  require(plugin != nullptr);

  // The plugin comes first, so that it starts PAPI and leaves the most behind when it is closed.
  std::vector modules{load(plugin, "plugin"), &this_module()};
  for (int i = 2; i < argc; ++i) modules.push_back(load(RTLD_DEFAULT, argv[i]));
  const bool can_count = !modules[0]->catch_papi_error([&] { modules[0]->start(faults); });

  // Only PAPI's own counting overflows.
  const bool can_overflow = can_count && PAPI_get_component_info(0)->disabled == 0;
  if (can_count) all_count_at_once(modules);

  const auto check_every_pair = [&] {
    for (const Module* a : modules) {
      for (const Module* b : modules) {
        papi_errors_cross(*a, *b, can_count);
        mpi_errors_cross(*a, *b);
        if (!can_count) continue;
        sets_count_across(*a, *b);
        regions_nest_across(*a, *b);
        if (can_overflow) overflows_arrive_across(*b);
        sets_share_across(*a, *b);
        marked_regions_nest_across(*a, *b);
      }
    }
  };
  check_every_pair();

  const std::string file = argv[1];
  a_sealed_plugin_is_recorded_or_else_named(file.substr(0, file.rfind('/')) + "/libmarks.so");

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
