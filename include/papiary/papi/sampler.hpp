#pragma once

/// @file
/// Statistical profiling: where in the code an event occurs.

#include <cstddef>
#include <memory>
#include <vector>

#include "papiary/papi/library_options.hpp"
#include "papiary/papi/overflow.hpp"

namespace papiary {

namespace detail {
class Histogram;
}

/// What a `Sampler` looks at.
struct SamplerOptions {
  std::vector<AddressRange> ranges{};  ///< Code that does not overlap; if empty, the program's own.
  std::size_t bucket_bytes = 16;       ///< How much code one bucket covers.
  OverflowMode mode = OverflowMode::hardware;  ///< What takes a sample.
};

/// The samples that fell in one piece of code.
struct SampleBucket {
  AddressRange range;     ///< The code.
  long long samples = 0;  ///< How many.
};

/// Notes the program's address each time an event has occurred `threshold` more times, over all
/// runs of a set: what PAPI_profil and PAPI_sprofil do. It is an `Overflow`, with the same rules,
/// and any thread may read it at any time.
class [[nodiscard]] Sampler {
 public:
  /// Samples an event of a stopped set. Throws `PapiError` as `Overflow` does, for ranges that are
  /// empty or overlap, and for more than 2^26 buckets.
  Sampler(EventSet& set, Name event, long long threshold, const SamplerOptions& options = {});

  /// The buckets that have samples, by rising address.
  [[nodiscard]] std::vector<SampleBucket> histogram() const;

  /// How many samples fell outside every range, as in a shared library or the kernel.
  [[nodiscard]] long long outside() const noexcept;

 private:
  std::shared_ptr<detail::Histogram> histogram_;
  Overflow overflow_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/sampler.ipp"
#endif
