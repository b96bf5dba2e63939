#pragma once

#include "papiary/papi/component.hpp"

#include <papi.h>

#include "papiary/papi/detail/runtime/components.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Component::Component(int index, Where where) : index_{index} {
  const detail::Call call{"Component", where};
  if (index < 0 || index >= PAPI_num_components()) {
    detail::fail_no_component(call, detail::decimal(index));
  }
}

PAPIARY_DETAIL_INLINE Component::Component(Name name)
    : index_{detail::find_component(detail::Call{"Component", name.where()}, name.text())} {}

PAPIARY_DETAIL_INLINE Component Component::cpu(Where where) {
  return Component{detail::cpu_component, where};
}

PAPIARY_DETAIL_INLINE std::string Component::name(Where where) const {
  const detail::Call call{"Component::name", where};
  return detail::component_at(index_).name;
}

PAPIARY_DETAIL_INLINE bool Component::enabled(Where where) const {
  return detail::is_enabled({"Component::enabled", where}, index_);
}

PAPIARY_DETAIL_INLINE std::string Component::disabled_reason(Where where) const {
  const detail::Call call{"Component::disabled_reason", where};
  return detail::is_enabled(call, index_) ? "" : detail::component_at(index_).disabled_reason;
}

PAPIARY_DETAIL_INLINE std::vector<Component> components(std::source_location where) {
  const detail::Call call{"components", where};
  std::vector<Component> all;
  all.reserve(static_cast<std::size_t>(PAPI_num_components()));
  for (int index = 0; index < PAPI_num_components(); ++index) all.emplace_back(index, where);
  return all;
}

}  // namespace papiary
