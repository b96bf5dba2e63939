#pragma once

// Tells a stack's frames that are the program's from those inside an MPI call.

#include <cstddef>
#include <span>
#include <string_view>

#include "sampling/unwinder.hpp"

namespace command::sampling {

// A stack, split into the program's frames and the MPI call that they are in.
struct CallPath {
  std::span<const Frame> frames;  // From the innermost of the program's own out.
  std::string_view mpi_call;      // The one that the innermost has made; empty if none.
  bool is_whole;
};

// The outermost MPI function is the call, and the frame above it the call's site. Bindings, tools
// and papiary's recorder stand between the two, and are a part of the call.
inline CallPath call_path_of(const Stack& stack) {
  constexpr std::string_view unnamed_call = "(other MPI code)";
  const std::span<const Frame> frames = stack.frames;
  std::string_view call;
  std::size_t inside = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Binary& binary = *frames[i].binary;
    const std::optional<Function>& function = frames[i].place->function;
    const bool is_call = function && function->is_mpi_call;
    const bool is_recorder = inside > 0 && inside == i && binary.name().starts_with("libpapiary_");
    if (is_call) call = function->name;
    if (is_call || is_recorder || binary.is_mpi_library()) inside = i + 1;
  }
  for (std::size_t i = 0; stack.is_whole && i < frames.size(); ++i)
    (i < inside ? frames[i].binary->was_inside_mpi : frames[i].binary->was_outside_mpi) = true;
  // A cut-off stack is inside MPI if it ends in a library that was only ever seen there, such as
  // that of a network, whose large frames fill the stack's copy.
  const Binary& last = *frames.back().binary;
  if (!stack.is_whole && last.was_inside_mpi && !last.was_outside_mpi) inside = frames.size();
  if (inside > 0 && call.empty()) call = unnamed_call;
  return {frames.subspan(inside), call, stack.is_whole};
}

}  // namespace command::sampling
