// A user's header declares the types that release 0.2 added, without including papiary.

namespace papiary {

class AnnotationGuard;
class Comparison;
class DeferredFailure;
class RepeatedCounts;

struct Formula;
struct MetricChange;
struct RepeatOptions;
struct TableOptions;

enum class OptionAccess;
enum class OptionScope;

template <OptionScope Scope, class T, OptionAccess Access>
struct OptionTag;

}  // namespace papiary

#include <papiary/papiary.hpp>

template <class... T>
constexpr bool are_defined = (requires { sizeof(T); } && ...);

namespace papiary {
static_assert(are_defined<AnnotationGuard, Comparison, DeferredFailure, RepeatedCounts, Formula,
                          MetricChange, RepeatOptions, TableOptions, OptionAccess, OptionScope,
                          OptionTag<OptionScope::event_set, Domain, OptionAccess::read_write>>);
}  // namespace papiary
