// The energy and the memory traffic of the whole node during a loop, where the machine tells them.
// Both usually need root, or perf_event_paranoid at 0.

#include <chrono>
#include <fstream>
#include <iostream>
#include <papiary/papi.hpp>
#include <string>
#include <vector>

namespace {

// Events of one component that add up to a quantity.
class Total {
 public:
  explicit Total(double scale) : scale_{scale} {}

  bool add(const std::string& event) {
    const papiary::Availability availability = papiary::probe(event);
    if (availability) set_.add(event);
    why_not_ = availability.reason();
    return why_not_.empty();
  }

  [[nodiscard]] bool empty() const { return set_.size() == 0; }
  [[nodiscard]] const std::string& why_not() const { return why_not_; }

  void start() {
    if (!empty()) set_.start();
  }

  double stop() {
    const papiary::Counts counts = empty() ? papiary::Counts{} : set_.stop();
    double sum = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) sum += counts.as<double>(i);
    return sum * scale_;
  }

 private:
  double scale_;
  papiary::EventSet set_;
  std::string why_not_;
};

// An uncore event counts for the socket of its :cpu=. The kernel names one CPU of each socket.
std::vector<std::string> on_each_socket(const std::string& event, const std::string& box) {
  std::ifstream cpus{"/sys/bus/event_source/devices/" + box + "/cpumask"};
  std::vector<std::string> events;
  for (std::string cpu; std::getline(cpus >> std::ws, cpu, ',');) {
    const int last = std::stoi(cpu.substr(cpu.find('-') + 1));
    for (int i = std::stoi(cpu); i <= last; ++i) {
      events.push_back(event + ":cpu=" + std::to_string(i));
    }
  }
  return events;
}

// Joules of all packages, from the first of three components that has them.
Total energy() {
  Total kernel{0x1p-32};
  for (const auto& event : on_each_socket("rapl::RAPL_ENERGY_PKG", "power")) kernel.add(event);
  if (!kernel.empty()) return kernel;
  Total rapl{1e-9};
  for (int i = 0; rapl.add("rapl:::PACKAGE_ENERGY:PACKAGE" + std::to_string(i));) ++i;
  if (!rapl.empty()) return rapl;
  Total powercap{1e-6};
  for (int i = 0; powercap.add("powercap:::ENERGY_UJ:ZONE" + std::to_string(i));) ++i;
  return powercap;
}

// Bytes that the memory controllers of an Intel server read and write, 64 at a time.
Total traffic() {
  Total bytes{64};
  for (const std::string family : {"hswep", "bdx", "skx", "icx", "spr"}) {
    for (int box = 0; box < 12; ++box) {
      const std::string pmu = family + "_unc_imc" + std::to_string(box);
      for (const char* const count : {"::UNC_M_CAS_COUNT:RD", "::UNC_M_CAS_COUNT:WR"}) {
        for (const auto& event : on_each_socket(pmu + count, "uncore_imc_" + std::to_string(box))) {
          if (!bytes.add(event) && !bytes.empty()) std::cout << "Without " << event << '\n';
        }
      }
    }
    if (!bytes.empty()) break;
  }
  return bytes;
}

}  // namespace

int main() {
  Total joules = energy();
  Total bytes = traffic();
  std::vector<double> from(8'000'000, 1.0);
  std::vector<double> to(from.size());

  joules.start();
  bytes.start();
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < 4; ++round) {
    to = from;
    from = to;
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const double gigabytes = bytes.stop() / 1e9;
  const double used = joules.stop();

  if (joules.empty()) {
    std::cout << "No energy: " << joules.why_not() << '\n';
  } else {
    std::cout << "Energy: " << used << " J, " << used / time.count() << " W\n";
  }
  if (bytes.empty()) {
    std::cout << "No memory traffic: no memory controller of an Intel server opens here\n";
  } else {
    std::cout << "Memory: " << gigabytes << " GB, " << gigabytes / time.count() << " GB/s\n";
  }
}
