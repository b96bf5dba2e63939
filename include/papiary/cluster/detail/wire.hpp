#pragma once

// The form in which a report travels between ranks of one job, which share a byte order, and in
// which the processes of `papiary run` talk. The form is never stored.

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "papiary/profile/report.hpp"

namespace papiary::detail {

// The one list of what travels, for both directions. `Item` is const when it is written.
template <class Archive, class Item>
void transfer(Archive& archive, Item& item) {
  using Plain = std::remove_const_t<Item>;
  const auto each = [&](auto&... members) { (transfer(archive, members), ...); };
  if constexpr (std::is_same_v<Plain, Metric>) {
    each(item.name, item.units, item.scope, item.instant, item.domain, item.multiplexed,
         item.overhead, item.overhead_subtracted, item.derived);
  } else if constexpr (std::is_same_v<Plain, RegionResult>) {
    each(item.name, item.depth, item.open, item.statistics, item.kind, item.extras, item.series,
         item.side_by_side);
  } else if constexpr (std::is_same_v<Plain, RegionTree>) {
    each(item.over, item.participants, item.metrics, item.rows, item.caveats);
  } else if constexpr (std::is_same_v<Plain, Samples>) {
    for (const SampledTree& kind : sampled_trees) each(item.*kind.member);
  } else if constexpr (std::is_same_v<Plain, ReportData>) {
    each(item.regions, item.samples, item.problems, item.notes, item.facts, item.labels,
         item.by_rank, item.placement, item.warnings);
    for (const RunStatistic& statistic : run_statistics) each(item.*statistic.member);
  } else if constexpr (requires { Plain::members(item); }) {
    std::apply(each, Plain::members(item));
  } else if constexpr (!std::is_const_v<Item> && requires { typename Item::key_type; }) {
    // A map or a set is written as any range is, but its keys cannot be read in place.
    std::vector<typename Item::key_type> keys;
    archive.length(keys);
    for (auto& key : keys) {
      each(key);
      if constexpr (requires { item[key]; }) {
        each(item[key]);
      } else {
        item.insert(key);
      }
    }
  } else if constexpr (requires { item.second; }) {
    each(item.first, item.second);
  } else if constexpr (std::is_same_v<Plain, Series>) {
    each(item.first, item.width, item.buckets);
  } else if constexpr (std::is_same_v<Plain, Problem>) {
    each(item.message, item.first, item.count, item.kind);
  } else if constexpr (std::is_same_v<Plain, std::string>) {
    archive.length(item);
    archive.bytes(item.data(), item.size());
  } else if constexpr (requires { item.size(); }) {
    archive.length(item);
    for (auto& element : item) transfer(archive, element);
  } else if constexpr (requires { item.has_value(); }) {
    archive.presence(item);
    if (item) transfer(archive, *item);
  } else {
    static_assert(std::is_trivially_copyable_v<Plain>);
    // NOLINTNEXTLINE(bugprone-*): the item may be a pointer, which travels as a number.
    archive.bytes(&item, sizeof item);
  }
}

// Hands each piece to `bytes(data, size)`.
template <class Sink>
struct WireWriter {
  Sink bytes;

  void length(const auto& container) {
    const std::size_t size = container.size();
    bytes(&size, sizeof size);
  }
  void presence(const auto& optional) { bytes(optional ? "1" : "0", 1); }
};

struct WireReader {
  std::string_view packed;

  void bytes(void* data, std::size_t size) {
    packed.copy(static_cast<char*>(data), size);
    packed = packed.substr(size);  // Throws past the end.
  }
  void length(auto& container) {
    std::size_t size = 0;
    bytes(&size, sizeof size);
    if (size > packed.size()) throw std::length_error{"a message is cut off"};
    container.resize(size);
  }
  void presence(auto& optional) {
    char present = '0';
    bytes(&present, 1);
    if (present == '1') optional.emplace();
  }
};

template <class Item>
std::string pack(const Item& item) {
  const auto write_to = [&]<class Sink>(Sink sink) {
    WireWriter<Sink> writer{sink};
    transfer(writer, item);
  };
  // Measured first, since a string that grows can hold three times its size.
  std::size_t total = 0;
  write_to([&](const void* /*data*/, std::size_t size) { total += size; });
  std::string packed;
  packed.reserve(total);
  write_to([&](const void* data, std::size_t size) {
    packed.append(static_cast<const char*>(data), size);
  });
  return packed;
}

template <class Item>
Item unpack(std::string_view packed) {
  WireReader reader{packed};
  Item item{};
  transfer(reader, item);
  return item;
}

inline std::string pack_report(const Report& report) { return pack(data_of(report)); }

inline Report unpack_report(std::string_view packed) {
  return make_report(unpack<ReportData>(packed));
}

}  // namespace papiary::detail
