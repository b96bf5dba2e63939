#pragma once

// When, where and how a profiler runs.

#include <papi.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/detail/runtime/files.hpp"
#include "papiary/papi/system_info.hpp"
#include "papiary/profile/detail/recording/openmp.hpp"
#include "papiary/profile/detail/report/report_data.hpp"

namespace papiary::detail {

// What follows the key and a colon at the start of a line; empty if no line has the key.
inline std::string_view value_in(std::string_view lines, std::string_view key) {
  while (!lines.empty()) {
    std::string_view line = take_until(lines, "\n");
    if (trimmed(take_until(line, ":")) == key) return trimmed(line);
  }
  return {};
}

// The key is "model name" on x86 and "cpu" on POWER. Arm has neither.
inline std::string cpu_model(const char* architecture) {
  const std::string lines = start_of_file("/proc/cpuinfo");
  for (const char* const key : {"model name", "cpu"}) {
    if (const std::string_view model = value_in(lines, key); !model.empty())
      return std::string{model};
  }
  return architecture;
}

// `process` is a folder in /proc. getrusage would give the peak of the launcher that started the
// program, if that was larger.
inline std::optional<Statistic> peak_memory_of(std::string_view process) {
  const std::string kibibytes{
      value_in(start_of_file(concat({"/proc/", process, "/status"})), "VmHWM")};
  if (kibibytes.empty()) return std::nullopt;
  return single(1024 * static_cast<double>(std::atoll(kibibytes.c_str())), 0);
}

inline std::string date_in_utc() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts))};
}

inline std::string papi_version_text(int version) {
  return text_of(Version{PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
                         PAPI_VERSION_REVISION(version)});
}

// This calls nothing of PAPI's, whose version is that of papi.h. The report adds the numbers of
// ranks and threads.
inline Texts facts_of_this_run() {
  Texts facts;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) facts[name] = value;
  };
  utsname machine{};
  uname(&machine);
  const long line = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
  add("date", date_in_utc());
  add("host", machine.nodename);
  add("cpu", cpu_model(machine.machine));
  add("cache_line", line > 0 ? decimal(line) : "");
  add("program", program_invocation_short_name);
  add("papiary",
      text_of(Version{PAPIARY_VERSION_MAJOR, PAPIARY_VERSION_MINOR, PAPIARY_VERSION_PATCH}));
  add(fact::openmp, openmp_settings());
  add("papi", papi_version_text(PAPI_VERSION));
  return facts;
}

}  // namespace papiary::detail
