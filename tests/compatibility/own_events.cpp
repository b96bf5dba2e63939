// Release 0.1's papiary/sde.hpp.

#include <array>
#include <papiary/papi/event_set.hpp>
#include <papiary/sde.hpp>

#include "require.hpp"

static_assert(std::movable<papiary::SdeCounter<>> && std::movable<papiary::SdeGauge<>>);

int main() {
  if (PAPI_get_component_index("sde") < 0) {
    std::cout << "SKIPPED: this PAPI has no sde component\n";
    return 77;
  }

  const papiary::SdeOptions options{.description = "Text", .scope = papiary::EventScope::node};
  papiary::SdeCounter steps{"solver", "steps"};
  papiary::SdeCounter<double> seconds{"solver", "seconds", options};
  papiary::SdeGauge level{"solver", "level"};
  papiary::SdeGauge<double> residual{"solver", "residual", options};
  require(steps.event().name() == "sde:::solver::steps" && level.event().instant());

  papiary::EventSet set{steps.event(), seconds.event(), level.event(), residual.event()};
  const papiary::Counts counts = set.measure([&] {
    steps.add();
    steps.add(2);
    seconds.add(1.5);
    level.set(7);
    residual.set(0.25);
  });
  require(counts[0] == 3 && counts.as<double>(1) == 1.5);
  require(counts[2] == 7 && counts.as<double>(residual.event()) == 0.25);

  papiary::EventSet restored{steps.event()};
  restored.start();
  restored.write(std::array{10LL});
  restored.write(std::array{1000LL}, here);
  steps.add();
  require(restored.stop()[0] == 1001);
}
