#pragma once

// How a process of the program reaches its watcher: through a socket that has no file, with one
// connection for each request. So the program is left with no descriptor that it could close.

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <optional>
#include <papiary/detail/clock.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace command {

using Nanoseconds = long long;
inline constexpr Nanoseconds second = 1'000'000'000;

inline Nanoseconds now() noexcept { return papiary::detail::nanoseconds_of(CLOCK_MONOTONIC); }

// The time until the deadline, as `poll` takes it.
inline int milliseconds_until(Nanoseconds deadline) noexcept {
  return static_cast<int>(std::clamp((deadline - now()) / 1'000'000 + 1, 0LL, 3'600'000LL));
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) noexcept : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{other.release()} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const noexcept { return number_; }
  int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_;
};

// An abstract address: a name that starts with a zero byte has no file.
inline sockaddr_un address_of(std::string_view name) noexcept {
  sockaddr_un address{AF_UNIX, {}};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

// One request and its answer. No function waits beyond the connection's deadline.
class Connection {
 public:
  static constexpr std::size_t most_descriptors = 253;  // The kernel's limit.

  // Empty if the other end is another user's. Such a socket has no permissions, so both ends check.
  static std::optional<Connection> of(Descriptor socket, Nanoseconds patience) noexcept {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        peer.uid != geteuid())
      return std::nullopt;
    return Connection{std::move(socket), peer.pid, now() + patience};
  }

  static std::optional<Connection> to(std::string_view name, Nanoseconds patience) noexcept {
    const sockaddr_un address = address_of(name);
    Descriptor own{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    const Nanoseconds deadline = now() + patience;
    while (connect(own.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      if (errno != EAGAIN || now() >= deadline) return std::nullopt;
      poll(nullptr, 0, 1);
    }
    return of(std::move(own), deadline - now());
  }

  [[nodiscard]] int descriptor() const noexcept { return socket_.get(); }
  [[nodiscard]] pid_t peer() const noexcept { return peer_; }
  void allow(Nanoseconds patience) noexcept { deadline_ = now() + patience; }

  // The other end gets copies of the descriptors. Returns whether all was sent.
  bool send(std::string message, std::span<const int> descriptors = {}) noexcept {
    std::size_t size = message.size();
    Control control{};
    control.header.cmsg_len = CMSG_LEN(descriptors.size_bytes());
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    std::ranges::copy(std::as_bytes(descriptors),
                      reinterpret_cast<std::byte*>(CMSG_DATA(&control.header)));
    const std::size_t control_size = descriptors.empty() ? 0 : CMSG_SPACE(descriptors.size_bytes());
    return move_all(POLLOUT, &size, sizeof size, with(control, control_size)) &&
           move_all(POLLOUT, message.data(), size);
  }

  // Adds to `descriptors` those that come with the message.
  std::optional<std::string> receive(std::vector<Descriptor>& descriptors) {
    std::size_t size = 0;
    Control control{};
    if (!move_all(POLLIN, &size, sizeof size, with(control, sizeof control))) return std::nullopt;
    for (std::size_t at = 0; CMSG_LEN(at) < control.header.cmsg_len; at += sizeof(int)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(&control.header) + at, sizeof number);
      descriptors.emplace_back(number);
    }
    std::string message(size, '\0');
    if (!move_all(POLLIN, message.data(), size)) return std::nullopt;
    return message;
  }

 private:
  union Control {
    char room[CMSG_SPACE(most_descriptors * sizeof(int))];
    cmsghdr header;
  };

  Connection(Descriptor socket, pid_t peer, Nanoseconds deadline) noexcept
      : socket_{std::move(socket)}, peer_{peer}, deadline_{deadline} {}

  static msghdr with(Control& control, std::size_t size) noexcept {
    msghdr envelope{};
    envelope.msg_control = &control;
    envelope.msg_controllen = size;
    return envelope;
  }

  // Sends or receives the bytes. What the `envelope` holds goes with the first of them.
  bool move_all(short direction, void* bytes, std::size_t size, msghdr envelope = {}) noexcept {
    for (iovec rest{bytes, size}; rest.iov_len > 0;) {
      envelope.msg_iov = &rest;
      envelope.msg_iovlen = 1;
      const ssize_t moved = direction == POLLIN
                                ? recvmsg(descriptor(), &envelope, MSG_DONTWAIT | MSG_CMSG_CLOEXEC)
                                : sendmsg(descriptor(), &envelope, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (moved > 0) {
        rest = {static_cast<char*>(rest.iov_base) + moved,
                rest.iov_len - static_cast<std::size_t>(moved)};
        envelope = {};
        continue;
      }
      if (moved == 0 || errno != EAGAIN || now() >= deadline_) return false;
      pollfd ready{descriptor(), direction, 0};
      poll(&ready, 1, milliseconds_until(deadline_));
    }
    return true;
  }

  Descriptor socket_;
  pid_t peer_;
  Nanoseconds deadline_;
};

}  // namespace command
