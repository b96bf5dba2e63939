#pragma once

// Lends a handle an error handler that returns, and gives the old one back.

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

/// A communicator, a window or a file. Overloads cannot tell them apart: MPICH's are ints.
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

class HandlerLoan;

struct HandlerLoans {
  std::mutex mutex;
  std::vector<HandlerLoan*> oldest_first;
  std::atomic<bool> self_was_lent{false};
};

// Never destroyed, since a guard may live in a static.
[[gnu::visibility("default")]] inline HandlerLoans& handler_loans() {
  static auto* const loans = new HandlerLoans;
  return *loans;
}

/// Loans on one handle form a chain. One that ends before a newer one passes on the handler that
/// it would have restored, so they may end in any order.
class HandlerLoan {
 public:
  explicit HandlerLoan(const HandlerOwner& owner) : owner_{owner} {
    const std::lock_guard lock{loans_.mutex};
    loans_.oldest_first.reserve(loans_.oldest_first.size() + 1);
    status_ = owner_.get(previous_);
    if (status_ != MPI_SUCCESS) return;

    abandon_loans_on_a_namesake();
    watch();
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
    if (mpi_finalized()) return;

    const auto heir = std::find_if(later, loans.end(), [&](auto* loan) { return shares(*loan); });
    if (heir != loans.end()) {
      std::swap(previous_, (*heir)->previous_);
    } else if (owner_exists()) {
      owner_.set(previous_);
    }
    unwatch();
    MPI_Errhandler_free(&previous_);
  }

  /// What MPI said of the handle. Unless it is MPI_SUCCESS, nothing was lent.
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  using Kind = HandlerOwner::Kind;

  [[nodiscard]] bool shares(const HandlerLoan& other) const noexcept {
    return owner_ == other.owner_ && !freed_ && !other.freed_;
  }

  // A closed file's handle is soon that of another file.
  void abandon_loans_on_a_namesake() noexcept {
    auto& loans = loans_.oldest_first;
    const auto newest =
        std::find_if(loans.rbegin(), loans.rend(), [&](auto* loan) { return shares(*loan); });
    if (newest == loans.rend() || (*newest)->owner_exists()) return;
    for (HandlerLoan* loan : loans) {
      if (shares(*loan)) loan->freed_ = true;
    }
  }

  // Communicators and windows report their end to an attribute. Files have none, but leave the
  // table of Fortran indices. Open MPI 4 and 5 give the next file the same index and address, so
  // there a handler of our own marks the file; MPICH 5 would turn its errors into MPI_SUCCESS.
  void watch() noexcept {
    if (owner_.kind == Kind::comm && !is_predefined(owner_.comm)) {
      MPI_Comm_create_keyval(copy_nothing<MPI_Comm>, note_freed<MPI_Comm>, &key_, nullptr);
      MPI_Comm_set_attr(owner_.comm, key_, this);
    } else if (owner_.kind == Kind::window) {
      MPI_Win_create_keyval(copy_nothing<MPI_Win>, note_freed<MPI_Win>, &key_, nullptr);
      MPI_Win_set_attr(owner_.window, key_, this);
    } else if (owner_.file != MPI_FILE_NULL) {
      key_ = file_index(owner_.file);
      if (previous_ != MPI_ERRORS_RETURN && !is_mpich()) {
        MPI_File_create_errhandler(do_nothing, &lent_);
      }
    }
  }

  // Leaves no callback behind, since its code may be in a plugin that is unloaded.
  void unwatch() noexcept {
    if (owner_.kind == Kind::comm && !is_predefined(owner_.comm)) {
      if (!freed_) MPI_Comm_delete_attr(owner_.comm, key_);
      MPI_Comm_free_keyval(&key_);
    } else if (owner_.kind == Kind::window) {
      if (!freed_) MPI_Win_delete_attr(owner_.window, key_);
      MPI_Win_free_keyval(&key_);
    } else if (lent_ != MPI_ERRORS_RETURN) {
      MPI_Errhandler_free(&lent_);
    }
  }

  // Holds for the newest loan on a handle.
  [[nodiscard]] bool owner_exists() const noexcept {
    if (freed_) return false;
    if (owner_.file == MPI_FILE_NULL) return true;
    return file_at(key_) == owner_.file && owner_.has(lent_);
  }

#ifdef MPI_ABI_VERSION
  static int file_index(MPI_File file) noexcept { return MPI_File_toint(file); }
  static MPI_File file_at(int index) noexcept { return MPI_File_fromint(index); }
#else
  static int file_index(MPI_File file) noexcept { return MPI_File_c2f(file); }
  static MPI_File file_at(int index) noexcept { return MPI_File_f2c(index); }
#endif

  template <class Handle>
  static int copy_nothing(Handle, int, void*, void*, void*, int* copied) noexcept {
    *copied = 0;
    return MPI_SUCCESS;
  }

  // Takes no lock, since MPI may hold its own.
  template <class Handle>
  static int note_freed(Handle, int, void* loan, void*) noexcept {
    static_cast<HandlerLoan*>(loan)->freed_ = true;
    return MPI_SUCCESS;
  }

  static void do_nothing(MPI_File*, int*, ...) noexcept {}

  HandlerLoans& loans_ = handler_loans();
  HandlerOwner owner_;
  MPI_Errhandler previous_ = MPI_ERRHANDLER_NULL;
  MPI_Errhandler lent_ = MPI_ERRORS_RETURN;
  int status_ = MPI_SUCCESS;
  int key_ = 0;  // The attribute's key, or the file's index.
  std::atomic<bool> freed_{false};
};

}  // namespace papiary::detail
