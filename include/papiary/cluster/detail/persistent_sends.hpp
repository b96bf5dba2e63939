#pragma once

// What each persistent request sends, from its making until MPI_Request_free.

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <mutex>
#include <new>
#include <span>
#include <vector>

#include "papiary/detail/mpi_marker.hpp"

namespace papiary::detail {

// Without memory a request loses its bytes, since a C caller cannot take an exception.
class PersistentSends {
 public:
  void keep(MPI_Request request, long long bytes) noexcept try {
    const std::lock_guard lock{mutex_};
    bytes_[request] = bytes;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): see above.
  }

  // MPI gives the handle to later requests, which send other bytes.
  void forget(MPI_Request request) noexcept {
    const std::lock_guard lock{mutex_};
    bytes_.erase(request);
  }

  // Calls `start_all`, and if that succeeds sets `outcome`. Open MPI gives a request a new handle
  // if its last buffered send is still under way.
  template <class Start>
  int start(int count, MPI_Request* first, MpiOutcome& outcome, Start start_all) {
    const std::size_t size = first != nullptr ? static_cast<std::size_t>(std::max(count, 0)) : 0;
    const std::vector<Send> sends = sends_among({first, size});
    const int rc = start_all();
    for (const Send& send : sends) {
      if (rc == MPI_SUCCESS) outcome.bytes = std::max(outcome.bytes, 0LL) + send.bytes;
      if (*send.place == send.handle) continue;
      forget(send.handle);
      keep(*send.place, send.bytes);
    }
    return rc;
  }

 private:
  struct Send {
    const MPI_Request* place;
    MPI_Request handle;
    long long bytes;
  };

  std::vector<Send> sends_among(std::span<const MPI_Request> requests) noexcept try {
    std::vector<Send> sends;
    const std::lock_guard lock{mutex_};
    for (const MPI_Request& request : requests) {
      if (const auto known = bytes_.find(request); known != bytes_.end())
        sends.push_back({&request, request, known->second});
    }
    return sends;
  } catch (const std::bad_alloc&) {
    return {};
  }

  std::mutex mutex_;
  std::map<MPI_Request, long long> bytes_;
};

inline PersistentSends& persistent_sends() noexcept {
  return process_wide<PersistentSends>("persistent sends");
}

}  // namespace papiary::detail
