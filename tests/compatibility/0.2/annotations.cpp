// Release 0.2's annotate.hpp, omp.hpp and version.hpp: C++17, no exceptions, and nothing to link.

#include <papiary/annotate.hpp>
#include <papiary/omp.hpp>
#include <papiary/version.hpp>
#include <string>
#include <string_view>
#include <type_traits>

#if PAPIARY_VERSION < 200 || PAPIARY_VERSION != PAPIARY_VERSION_MAJOR * 10000 +   \
                                                    PAPIARY_VERSION_MINOR * 100 + \
                                                    PAPIARY_VERSION_PATCH
#error The version is one number, and does not fall
#endif

static_assert(std::is_nothrow_move_constructible_v<papiary::Region>);

template <class Text>
void mark(const Text& name) {
  papiary::Region outer = papiary::region(name);
  const papiary::Region inner = outer.region(name);
  const papiary::Region team = papiary::team_region(name);
  papiary::begin_region(name);
  papiary::end_region(name);
  static_assert(noexcept(outer.end()));
  outer.end();
}

int main() {
  const papiary::Region function = papiary::region();
  const papiary::Region team = papiary::team_region();
  mark("literal");
  mark(+"pointer");
  mark(std::string{"string"});
  mark(std::string_view{"view"});
}
