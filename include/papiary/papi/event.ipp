#pragma once

#include "papiary/papi/event.hpp"

#include <papi.h>

#include "papiary/papi/detail/names/lookup.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Event::Event(Name name)
    : record_{&detail::look_up({"Event", name.where()}, name.text())} {}

PAPIARY_DETAIL_INLINE Event::Event(int code, Where where) {
  const detail::Call call{"Event", where};
  PAPI_event_info_t info;
  if (PAPI_get_event_info(code, &info) != PAPI_OK) {
    call.fail(PapiErrc::no_event, {"there is no event with the code ", code});
  }
  record_ = &detail::look_up(call, info.symbol);
}

PAPIARY_DETAIL_INLINE int Event::code(Where where) const {
  const detail::Call call{"Event::code", where};
  detail::require_existing(call, *record_);
  return detail::code_of(call, *record_);
}

}  // namespace papiary
