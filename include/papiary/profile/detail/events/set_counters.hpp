#pragma once

// A group's counters, as a set of papiary's.

#include <papi.h>

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "papiary/papi/detail/sets/user_set.hpp"
#include "papiary/profile/detail/recording/plan.hpp"

namespace papiary::detail {

class SetCounters final : public GroupCounters {
 public:
  SetCounters(std::unique_ptr<UserSet> set, const Site& site) noexcept
      : set_{std::move(set)}, site_{site} {}

  [[nodiscard]] std::unique_ptr<GroupCounters> twin() const override {
    return std::make_unique<SetCounters>(set_->twin(), site_);
  }

  void start() override { set_->start(site_); }

  // Null unless they have started, and bypass PAPI.
  [[nodiscard]] const DirectCounters* direct() const noexcept {
    const std::shared_ptr<Handle>& own = set_->own_handle();
    return own && own->is_direct() ? static_cast<const DirectCounters*>(&own->counters()) : nullptr;
  }

  int read_plainly(long long* values) const override { return set_->read_here(values); }

  Reading read(std::span<long long> values) noexcept override {
    status_ = set_->read_piecewise(values);
    if (status_ == PAPI_OK) return Reading::whole;
    return status_ == work_was_missed ? Reading::missed_work : Reading::failed;
  }

  [[nodiscard]] std::string failure() override try {
    set_->fail(site_, status_, "PAPI_read");
  } catch (const PapiError& error) {
    return std::string{reason_of(error)};
  }

  [[nodiscard]] bool can_restart() const noexcept override {
    return PAPI_is_initialized() != PAPI_NOT_INITED;
  }

  void abandon() noexcept override { set_->abandon(); }

 private:
  std::unique_ptr<UserSet> set_;
  Site site_;
  int status_ = PAPI_OK;  // Of the last `read`.
};

}  // namespace papiary::detail
