#pragma once

// One thread's totals for one region, and the table in which the thread finds them.

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/detail/sets/handle.hpp"

namespace papiary::detail {

class ThreadLog;

// The two ends of a name, which for up to 16 bytes are all of it.
struct NameKey {
  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  std::size_t size = 0;

  bool operator==(const NameKey&) const = default;
};

template <class Word>
std::uint64_t load_word(const char* bytes) noexcept {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

[[gnu::always_inline]] inline NameKey key_of(std::string_view name) noexcept {
  const auto ends = [&]<class Word>(Word /*width*/) {
    const char* const last = name.data() + name.size() - sizeof(Word);
    return NameKey{load_word<Word>(name.data()), load_word<Word>(last), name.size()};
  };
  if (name.size() >= 8) return ends(std::uint64_t{});
  if (name.size() >= 4) return ends(std::uint32_t{});
  if (name.size() >= 2) return ends(std::uint16_t{});
  return name.empty() ? NameKey{} : ends(std::uint8_t{});
}

// Compares what two equal keys leave out. A call to memcmp would cost short names their registers.
[[gnu::always_inline]] inline bool same_middle(const std::string& a, std::string_view b) noexcept {
  for (std::size_t at = 8; at + 8 < b.size(); at += 8) {
    if (load_word<std::uint64_t>(&a[at]) != load_word<std::uint64_t>(&b[at])) return false;
  }
  return true;
}

enum class Visit : int { none, open, unread };

// Why visits were left out; bits.
enum Fault : unsigned { out_of_order = 1, other_thread = 2, failed_read = 4, too_deep = 8 };

// Only its thread writes a node, but for `visit` and `faults`; report() reads it at any time.
struct Node {
  // A region is known by both: `parent` gives its path and may be another thread's, while `below`
  // is what this thread had open, and so what contains its counts.
  const Node* parent = nullptr;
  Node* below = nullptr;
  NameKey key;

  const Gate* gate = nullptr;
  ThreadLog* log = nullptr;
  std::unique_ptr<long long[]> entry;
  long long entered_at = 0;
  std::atomic<Visit> visit{Visit::none};
  std::atomic<unsigned> faults{0};

  // Twice the calls, and odd while the totals change, so that a reader can tell a torn copy.
  std::atomic<std::uint64_t> version{0};
  std::atomic<long long> nanoseconds{0};
  std::unique_ptr<std::atomic<long long>[]> totals;

  std::string name;
  std::size_t depth = 0;
  std::size_t position = 0;  // In its log's list, which `next` runs through in order of creation.
  std::atomic<Node*> next{nullptr};
};

// Open addressing, so that a region costs the same among any number of siblings.
class NodeTable {
 public:
  [[gnu::always_inline]] Node* find(const Node* parent, const Node* below,
                                    std::string_view name) const noexcept {
    const NameKey key = key_of(name);
    for (std::size_t at = hash(parent, key, name);; ++at) {
      Node* const node = slots_[at & mask_];
      if (node == nullptr || (node->parent == parent && node->below == below && node->key == key &&
                              same_middle(node->name, name))) {
        return node;
      }
    }
  }

  void insert(Node& node) {
    if (4 * size_ > mask_) {
      const std::vector<Node*> old = std::exchange(slots_, std::vector<Node*>(2 * slots_.size()));
      mask_ = slots_.size() - 1;
      for (Node* const present : old) {
        if (present != nullptr) place(*present);
      }
    }
    place(node);
    ++size_;
  }

 private:
  // The top bits of a product, which are the only ones that every byte has a say in.
  [[gnu::always_inline]] std::size_t hash(const Node* parent, const NameKey& key,
                                          std::string_view name) const noexcept {
    const auto mix = [](std::uint64_t state, std::uint64_t word) {
      return (std::rotl(state, 32) ^ word) * 0x9e3779b97f4a7c15;
    };
    std::uint64_t state = mix(reinterpret_cast<std::uintptr_t>(parent), key.head);
    for (std::size_t at = 8; at + 8 < key.size; at += 8) {
      state = mix(state, load_word<std::uint64_t>(name.data() + at));
    }
    return mix(state, key.tail) >> std::countl_zero(mask_);
  }

  void place(Node& node) noexcept {
    std::size_t at = hash(node.parent, node.key, node.name);
    while (slots_[at & mask_] != nullptr) ++at;
    slots_[at & mask_] = &node;
  }

  std::size_t mask_ = 255;
  std::vector<Node*> slots_ = std::vector<Node*>(mask_ + 1);
  std::size_t size_ = 0;
};

}  // namespace papiary::detail
