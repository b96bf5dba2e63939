#pragma once

// Which binary has the code at each address of a process.

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sampling/binary.hpp"
#include "sampling/records.hpp"

namespace command::sampling {

// Processes that map one file share its binary.
class Binaries {
 public:
  // `when` is a time at which the process had that mapping.
  std::shared_ptr<Binary> of(const Mapping& mapping, pid_t process, Nanoseconds when) {
    if (mapping.path == "[vdso]" && mapping.start > UINT32_MAX) return vdso_;
    if (!mapping.path.starts_with('/') || mapping.path == "//anon") return unknown_;
    std::optional<BinaryFile> file = file_of(mapping, process, when);
    if (!file) return std::make_shared<Binary>(library_name(mapping.path));
    std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Binary>& known = known_[{mapping.path, file->version}];
    std::shared_ptr<Binary> binary = known.lock();
    if (!binary)
      known = binary =
          std::make_shared<Binary>(library_name(mapping.path), std::make_shared<BinaryFile>(*file));
    return binary;
  }

  [[nodiscard]] const std::shared_ptr<Binary>& unknown() const noexcept { return unknown_; }

 private:
  // Empty if the file is gone or has changed since `when`, so that its code gets no wrong names. A
  // path is under the process's own root, which may be a container's, and which is gone with the
  // process. The inode alone cannot decide, since an overlay file system may tell `stat` another.
  static std::optional<BinaryFile> file_of(const Mapping& mapping, pid_t process,
                                           Nanoseconds when) {
    const std::string inside = "/proc/" + std::to_string(process) + "/root" + mapping.path;
    std::optional<FileVersion> version = FileVersion::at(inside);
    if (!version) {
      version = FileVersion::at(mapping.path);
      if (!version || version->inode != mapping.inode) return std::nullopt;
    }
    const Nanoseconds age = papiary::detail::nanoseconds_of(CLOCK_REALTIME) - version->changed;
    const bool has_changed_since = age >= 0 && age < now() - when;
    if (has_changed_since) return std::nullopt;
    return BinaryFile{{mapping.path, inside}, *version};
  }

  std::shared_ptr<Binary> vdso_ = Binary::vdso();
  std::shared_ptr<Binary> unknown_ = std::make_shared<Binary>("(unknown code)");
  std::map<std::pair<std::string, FileVersion>, std::weak_ptr<Binary>> known_;
};

// One function's part of a stack.
struct Frame {
  std::shared_ptr<Binary> binary;
  Address address = 0;  // In the binary's own tables.
  std::shared_ptr<const Place> place{};
};

// The kernel tells of each new mapping, but not when one ends. That does no harm, since no code
// runs where a mapping has ended.
class AddressSpace {
 public:
  AddressSpace(pid_t process, Binaries& binaries) noexcept
      : process_{process}, binaries_{binaries} {}

  // The mapping replaces whatever it overlaps, and holds for the samples from `when` on.
  void add(const Mapping& mapping, Nanoseconds when) {
    for (const Address edge : {mapping.start, mapping.end}) {
      const auto after = areas_.lower_bound(edge);
      if (after == areas_.begin() || std::prev(after)->second.end <= edge) continue;
      Area& cut = std::prev(after)->second;
      areas_[edge] = cut;
      cut.end = edge;
    }
    areas_.erase(areas_.lower_bound(mapping.start), areas_.lower_bound(mapping.end));
    areas_[mapping.start] = {mapping.end, mapping.start - mapping.offset, mapping.inode, when,
                             binaries_.of(mapping, process_, when)};
  }

  void clear() noexcept { areas_.clear(); }

  // Whether that mapping is known.
  [[nodiscard]] bool has(const Mapping& mapping) const {
    const Area* const area = area_at(mapping.start, now());
    return area != nullptr && area->end >= mapping.end && area->is_of(mapping);
  }

  // Forgets the code that is not among these mappings, which are in the order of their addresses.
  void keep_only(const std::vector<Mapping>& mappings) {
    std::erase_if(areas_, [&](const auto& entry) {
      const auto over = std::ranges::upper_bound(mappings, entry.first, {}, &Mapping::end);
      return over == mappings.end() || over->start >= entry.second.end ||
             !entry.second.is_of(*over);
    });
  }

  [[nodiscard]] bool has_code_at(Address address, Nanoseconds when) const noexcept {
    return area_at(address, when) != nullptr;
  }

  [[nodiscard]] Frame frame_at(Address address, Nanoseconds when) const {
    const Area* const area = area_at(address, when);
    Frame frame{area != nullptr ? area->binary : binaries_.unknown()};
    if (area != nullptr) frame.address = frame.binary->address_of(address - area->base);
    frame.place = frame.binary->place_at(frame.address);
    return frame;
  }

 private:
  struct Area {
    Address end = 0;
    Address base = 0;  // Where the file's first byte would be.
    std::uint64_t inode = 0;
    Nanoseconds since = 0;
    std::shared_ptr<Binary> binary;

    // A new file may have got the inode of a deleted one.
    [[nodiscard]] bool is_of(const Mapping& mapping) const {
      if (inode == 0 || mapping.inode != inode) return mapping.inode == inode;
      if (base != mapping.start - mapping.offset || binary->name() != library_name(mapping.path))
        return false;
      return mapping.path.ends_with(" (deleted)") ||
             (binary->file() && !binary->file()->path().empty());
    }
  };

  [[nodiscard]] const Area* area_at(Address address, Nanoseconds when) const noexcept {
    const auto after = areas_.upper_bound(address);
    const Area* const area = after != areas_.begin() ? &std::prev(after)->second : nullptr;
    return area != nullptr && address < area->end && when >= area->since ? area : nullptr;
  }

  pid_t process_;
  Binaries& binaries_;
  std::map<Address, Area> areas_;  // By their starts.
};

}  // namespace command::sampling
