// What release 0.2 added to papiary/sde.hpp.

#include <papiary/sde.hpp>

static_assert(papiary::SdeValue<long long> && papiary::SdeValue<double> && !papiary::SdeValue<int>);
