#pragma once

// The watcher's end of its socket.

#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>

#include <cstdint>
#include <list>
#include <papiary/profile/detail/running/messages.hpp>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "watcher/program.hpp"

namespace command {

class Listener {
 public:
  // The socket's name is random, so that no other process can take it first.
  Listener()
      : socket_{checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket")} {
    std::uint64_t random = 0;
    checked(getentropy(&random, sizeof random), "getentropy");
    name_ = concat({decimal(getpid()), "-papiary-", std::to_string(random)});
    const sockaddr_un address = address_of(name_);
    checked(bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "bind");
    checked(listen(socket_.get(), SOMAXCONN), "listen");
  }

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  // Returns once there may be a request, one of the other descriptors can be read, or the time
  // has come. The result is whether `signals` can be read.
  [[nodiscard]] bool wait(int signals, const std::vector<int>& rings, Nanoseconds deadline) const {
    std::vector<pollfd> watched{{signals, POLLIN, 0}, {socket_.get(), POLLIN, 0}};
    for (const int ring : rings) watched.push_back({ring, POLLIN, 0});
    for (const Connection& silent : connections_)
      watched.push_back({silent.descriptor(), POLLIN, 0});
    poll(watched.data(), watched.size(), milliseconds_until(deadline));
    return watched.front().revents != 0;
  }

  // Calls `answer(connection, request)` for each request that has come, the oldest first. A
  // connection that has sent nothing yet is kept for later, since its process may have been
  // stopped.
  template <class Answer>
  void serve(Answer answer) {
    for (int own = 0; (own = accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      if (auto connection = Connection::of(Descriptor{own}, 0))
        connections_.push_back(std::move(*connection));
    }
    connections_.remove_if([&](Connection& connection) {
      pollfd ready{connection.descriptor(), POLLIN, 0};
      if (poll(&ready, 1, 0) != 1) return false;
      warn_on_exception("a request of the program is ignored", [&] {
        std::vector<Descriptor> unwanted;
        connection.allow(usual_patience);
        if (const auto message = connection.receive(unwanted); message && !message->empty())
          dispatch(connection, *message, answer);
      });
      return true;
    });
  }

 private:
  template <std::size_t Kind = 0, class Answer>
  static void dispatch(Connection& connection, std::string_view message, Answer& answer) {
    if constexpr (Kind < std::variant_size_v<Request>) {
      if (message.front() != Kind) return dispatch<Kind + 1>(connection, message, answer);
      answer(connection, unpack<std::variant_alternative_t<Kind, Request>>(message.substr(1)));
    }
  }

  Descriptor socket_;
  std::string name_;
  std::list<Connection> connections_;
};

}  // namespace command
