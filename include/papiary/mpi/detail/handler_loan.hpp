#pragma once

// Makes a handle's errors return for a while, and then restores the handle's earlier error handler.

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

/// A communicator, a window or a file. Overloads cannot tell the kinds apart, since MPICH's
/// communicators and windows are both ints.
struct HandlerOwner {
  enum class Kind { comm, window, file };

  Kind kind;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Win window = MPI_WIN_NULL;
  MPI_File file = MPI_FILE_NULL;

  bool operator==(const HandlerOwner&) const = default;

  [[nodiscard]] int get(MPI_Errhandler& handler) const noexcept {
    if (kind == Kind::comm) return MPI_Comm_get_errhandler(comm, &handler);
    if (kind == Kind::window) return MPI_Win_get_errhandler(window, &handler);
    return MPI_File_get_errhandler(file, &handler);
  }

  void set(MPI_Errhandler handler) const noexcept {
    if (kind == Kind::comm) MPI_Comm_set_errhandler(comm, handler);
    if (kind == Kind::window) MPI_Win_set_errhandler(window, handler);
    if (kind == Kind::file) MPI_File_set_errhandler(file, handler);
  }

  [[nodiscard]] bool has(MPI_Errhandler handler) const noexcept {
    MPI_Errhandler current = MPI_ERRHANDLER_NULL;
    if (get(current) != MPI_SUCCESS) return false;
    const bool same = current == handler;
    MPI_Errhandler_free(&current);
    return same;
  }
};

inline HandlerOwner comm_owner(MPI_Comm comm) noexcept {
  return {.kind = HandlerOwner::Kind::comm, .comm = comm};
}

/// Set once a handle has been freed. MPI may then give the same value to a new handle.
using FreedFlag = std::shared_ptr<std::atomic<bool>>;

class HandlerLoan;

struct HandlerLoans {
  std::mutex mutex;
  std::vector<HandlerLoan*> oldest_first;
  std::vector<std::pair<HandlerOwner, FreedFlag>> watched;
  std::atomic<bool> self_was_lent{false};
};

inline HandlerLoans& handler_loans() { return process_wide<HandlerLoans>("handler loans"); }

template <class Handle>
int copy_nothing(Handle, int, void*, void*, void*, int* copied) noexcept {
  *copied = 0;
  return MPI_SUCCESS;
}

/// Has MPI call `callback` with `value` when `comm` is freed. Returns MPI's return code.
inline int call_when_freed(MPI_Comm comm, MPI_Comm_delete_attr_function* callback,
                           void* value) noexcept {
  int key = 0;
  int rc = MPI_Comm_create_keyval(copy_nothing<MPI_Comm>, callback, &key, nullptr);
  if (rc != MPI_SUCCESS) return rc;
  rc = MPI_Comm_set_attr(comm, key, value);
  MPI_Comm_free_keyval(&key);
  return rc;
}

// Takes no lock, since MPI may hold a lock of its own during the callback.
template <class Handle>
int note_freed(Handle, int, void* flag, void*) noexcept {
  *static_cast<std::atomic<bool>*>(flag) = true;
  return MPI_SUCCESS;
}

/// The flag that an attribute sets when the communicator or window is freed. The attribute is never
/// deleted earlier, since Open MPI 4 aborts if one attribute's callback deletes another attribute.
inline FreedFlag watch(HandlerLoans& loans, const HandlerOwner& owner) {
  std::erase_if(loans.watched, [](const auto& watched) { return watched.second->load(); });
  for (const auto& [known, flag] : loans.watched) {
    if (known == owner) return flag;
  }
  FreedFlag flag = std::make_shared<std::atomic<bool>>(false);
  loans.watched.emplace_back(owner, flag);
  if (owner.kind == HandlerOwner::Kind::window) {
    int key = 0;
    MPI_Win_create_keyval(copy_nothing<MPI_Win>, note_freed<MPI_Win>, &key, nullptr);
    MPI_Win_set_attr(owner.window, key, flag.get());
    MPI_Win_free_keyval(&key);
  } else if (owner.kind == HandlerOwner::Kind::comm && !is_predefined(owner.comm)) {
    call_when_freed(owner.comm, note_freed<MPI_Comm>, flag.get());
  }
  return flag;
}

// A file has no attributes. A closed file is recognised by having left MPI's table of indices.
#ifdef MPI_ABI_VERSION
inline int file_index(MPI_File file) noexcept { return MPI_File_toint(file); }
inline MPI_File file_at(int index) noexcept { return MPI_File_fromint(index); }
#else
inline int file_index(MPI_File file) noexcept { return MPI_File_c2f(file); }
inline MPI_File file_at(int index) noexcept { return MPI_File_f2c(index); }
#endif

/// The loans on one handle form a chain, and may end in any order. A loan that ends before a newer
/// loan leaves the handle alone, and gives the newer loan the handler to restore.
class HandlerLoan {
 public:
  explicit HandlerLoan(const HandlerOwner& owner) : owner_{owner} {
    keep_this_module_loaded();
    const std::lock_guard lock{loans_.mutex};
    loans_.oldest_first.reserve(loans_.oldest_first.size() + 1);
    status_ = owner_.get(previous_);
    if (status_ != MPI_SUCCESS) return;

    if (owner_.file == MPI_FILE_NULL) {
      freed_ = watch(loans_, owner_);
    } else {
      mark_file();
    }
    owner_.set(lent_);
    loans_.oldest_first.push_back(this);
    if (owner_.comm == MPI_COMM_SELF) loans_.self_was_lent = true;
  }

  HandlerLoan(const HandlerLoan&) = delete;
  HandlerLoan& operator=(const HandlerLoan&) = delete;

  ~HandlerLoan() {
    if (status_ != MPI_SUCCESS) return;
    const std::lock_guard lock{loans_.mutex};
    auto& loans = loans_.oldest_first;
    const auto later = loans.erase(std::find(loans.begin(), loans.end(), this));
    // In a program without MPI_Init, a freed handle may mean that the session, and so MPI, has
    // ended. Intel MPI 2021.17 then still claims to run. So on MPICH and the MPIs that derive from
    // MPICH, leak the reference to the handler rather than call MPI.
    if (mpi_finalized() || (*freed_ && (is_mpich() || !mpi_initialized()))) return;

    const auto heir =
        std::find_if(later, loans.end(), [&](auto* loan) { return loan->freed_ == freed_; });
    if (heir != loans.end()) {
      std::swap(previous_, (*heir)->previous_);
    } else if (owner_exists()) {
      owner_.set(previous_);
    }
    MPI_Errhandler_free(&previous_);
    if (lent_ != MPI_ERRORS_RETURN) MPI_Errhandler_free(&lent_);
  }

  /// MPI's return code for the handle. Unless the code is MPI_SUCCESS, nothing was lent.
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  // Open MPI 4 and 5 give a new file the index and address of a closed file, so there a handler of
  // papiary's tells the two apart. MPICH needs no such mark, and under any handler of a program's
  // own MPICH 5 would return MPI_SUCCESS for errors.
  void mark_file() {
    const auto& loans = loans_.oldest_first;
    const auto newest = std::find_if(loans.rbegin(), loans.rend(),
                                     [&](auto* loan) { return loan->owner_ == owner_; });
    const bool same_file = newest != loans.rend() && (*newest)->owner_exists();
    freed_ = same_file ? (*newest)->freed_ : std::make_shared<std::atomic<bool>>(false);
    file_index_ = file_index(owner_.file);
    if (previous_ != MPI_ERRORS_RETURN && !is_mpich()) {
      MPI_File_create_errhandler(do_nothing, &lent_);
    }
  }

  static void do_nothing(MPI_File*, int*, ...) noexcept {}

  // The answer is right only for the newest loan on a handle.
  [[nodiscard]] bool owner_exists() const noexcept {
    if (owner_.file == MPI_FILE_NULL) return !*freed_;
    return file_at(file_index_) == owner_.file && owner_.has(lent_);
  }

  HandlerLoans& loans_ = handler_loans();
  HandlerOwner owner_;
  FreedFlag freed_;  // Shared by the loans of one chain.
  MPI_Errhandler previous_ = MPI_ERRHANDLER_NULL;
  MPI_Errhandler lent_ = MPI_ERRORS_RETURN;
  int status_ = MPI_SUCCESS;
  int file_index_ = 0;
};

}  // namespace papiary::detail
