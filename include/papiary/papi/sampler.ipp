#pragma once

#include "papiary/papi/sampler.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace papiary {
namespace detail {

// Filled from a signal handler, so every bucket exists from the start.
class Histogram {
 public:
  Histogram(const Site& site, SamplerOptions options) : width_{options.bucket_bytes} {
    constexpr std::size_t max_buckets = std::size_t{1} << 26U;
    if (width_ == 0) site.fail(PapiErrc::invalid_argument, {"bucket_bytes is 0"});
    if (options.ranges.empty()) {
      options.ranges.push_back(library::get(opt::executable, site.where()).text);
    }
    std::ranges::sort(options.ranges, std::less{}, &AddressRange::begin);
    std::size_t buckets = 0;
    for (const AddressRange& range : options.ranges) {
      const Span span{number(range.begin), number(range.end), buckets};
      if (span.end <= span.begin || (!spans_.empty() && span.begin < spans_.back().end)) {
        site.fail(PapiErrc::invalid_argument, {"a range is empty, reversed or overlaps another"});
      }
      const std::size_t needed = (span.end - span.begin - 1) / width_ + 1;
      if (needed > max_buckets - buckets) {
        site.fail(PapiErrc::invalid_argument,
                  {"the ranges need more than ", max_buckets, " buckets. Raise bucket_bytes"});
      }
      buckets += needed;
      spans_.push_back(span);
    }
    counts_ = std::vector<std::atomic<long long>>(buckets);
  }

  void add(const void* address) noexcept {
    const std::uintptr_t at = number(address);
    const auto span = std::ranges::upper_bound(spans_, at, {}, &Span::end);
    const bool inside = span != spans_.end() && span->begin <= at;
    ++(inside ? counts_[span->first_bucket + (at - span->begin) / width_] : outside_);
  }

  [[nodiscard]] std::vector<SampleBucket> buckets() const {
    std::vector<SampleBucket> filled;
    for (const Span& span : spans_) {
      std::size_t bucket = span.first_bucket;
      for (std::uintptr_t at = span.begin; at < span.end; ++bucket) {
        const std::uintptr_t end = at + std::min<std::uintptr_t>(width_, span.end - at);
        if (const long long samples = counts_[bucket]) {
          filled.push_back({{pointer(at), pointer(end)}, samples});
        }
        at = end;
      }
    }
    return filled;
  }

  [[nodiscard]] long long outside() const noexcept { return outside_; }

 private:
  struct Span {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t first_bucket;
  };

  static std::uintptr_t number(const void* address) noexcept {
    return reinterpret_cast<std::uintptr_t>(address);
  }
  static const void* pointer(std::uintptr_t address) noexcept {
    return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  std::size_t width_;
  std::vector<Span> spans_;
  std::vector<std::atomic<long long>> counts_;
  std::atomic<long long> outside_{0};
};

}  // namespace detail

PAPIARY_DETAIL_INLINE Sampler::Sampler(EventSet& set, Name event, long long threshold,
                                       const SamplerOptions& options)
    : histogram_{std::make_shared<detail::Histogram>(detail::Site{"Sampler", event.where()},
                                                     options)},
      overflow_{set, event, threshold,
                [histogram = histogram_](const OverflowSample& sample) noexcept {
                  histogram->add(sample.address);
                },
                options.mode} {}

PAPIARY_DETAIL_INLINE std::vector<SampleBucket> Sampler::histogram() const {
  return histogram_ ? histogram_->buckets() : std::vector<SampleBucket>{};
}

PAPIARY_DETAIL_INLINE long long Sampler::outside() const noexcept {
  return histogram_ ? histogram_->outside() : 0;
}

}  // namespace papiary
