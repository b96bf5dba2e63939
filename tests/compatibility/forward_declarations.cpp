// A user's header declares release 0.1's types without including papiary. So none may become an
// alias or a template, or move into an inline namespace.

namespace papiary {

class Availability;
class CollectiveError;
class Component;
class Counts;
class Error;
class Event;
class EventSet;
class MpiError;
class MpiErrorClass;
class MpiErrorCode;
class MpiErrorRegistry;
class MpiErrorsReturn;
class MpiStatusError;
class Name;
class Overflow;
class PapiError;
class Profiler;
class Region;
class Report;
class Sampler;
template <class T>
class ScopedOption;

struct AddressMap;
struct AddressRange;
struct CacheInfo;
struct ComponentInfo;
struct Device;
struct DeviceGroup;
struct EventFit;
struct EventInfo;
struct HardwareInfo;
struct Itimer;
struct MemoryUsage;
struct Metric;
struct OverflowSample;
struct PreloadInfo;
struct Problem;
struct ProfilerOptions;
struct QualifierInfo;
struct RealClock;
struct RegionResult;
struct SampleBucket;
struct SamplerOptions;
struct Statistic;
struct TimestampedCounts;
struct TlbInfo;
struct UnavailableEvent;
struct Version;
struct VirtualClock;

enum class CacheKind;
enum class DataType;
enum class DebugLevel;
enum class DeviceKind;
enum class Domain;
enum class EventScope;
enum class Granularity;
enum class ItimerClock;
enum class Multiplex;
enum class OverflowMode;
enum class PapiErrc;
enum class StatisticsOver;

}  // namespace papiary

bool is_running(const papiary::EventSet& set);

#include <papiary/papiary.hpp>

// A name that stood for two types would be ambiguous here, and an undefined one has no size.
template <class... T>
constexpr bool are_defined = (requires { sizeof(T); } && ...);

namespace papiary {
static_assert(are_defined<Availability, CollectiveError, Component, Counts, Error, Event, EventSet,
                          MpiError, MpiErrorClass, MpiErrorCode, MpiErrorRegistry, MpiErrorsReturn,
                          MpiStatusError, Name, Overflow, PapiError, Profiler, Region, Report,
                          Sampler, ScopedOption<Domain>>);
static_assert(are_defined<AddressMap, AddressRange, CacheInfo, ComponentInfo, Device, DeviceGroup,
                          EventFit, EventInfo, HardwareInfo, Itimer, MemoryUsage, Metric,
                          OverflowSample, PreloadInfo, Problem, ProfilerOptions, QualifierInfo,
                          RealClock, RegionResult, SampleBucket, SamplerOptions, Statistic,
                          TimestampedCounts, TlbInfo, UnavailableEvent, Version, VirtualClock>);
static_assert(
    are_defined<CacheKind, DataType, DebugLevel, DeviceKind, Domain, EventScope, Granularity,
                ItimerClock, Multiplex, OverflowMode, PapiErrc, StatisticsOver>);
}  // namespace papiary

bool is_running(const papiary::EventSet& set) { return set.running(); }

int main() { return is_running(papiary::EventSet{}) ? 1 : 0; }
