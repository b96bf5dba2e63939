#pragma once

// Finds a sample's callers, by the rules that libdw reads from each binary.

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sampling/address_space.hpp"

namespace command::sampling {

struct Stack {
  std::vector<Frame> frames;  // From the sampled function out. There is at least that one.
  bool is_whole = false;
};

class Unwinder {
 public:
  explicit Unwinder(const Sample& sample) noexcept : sample_{sample} {}

  Stack stack_in(const AddressSpace& space, Nanoseconds when) && {
    constexpr std::size_t most_frames = 256;
    Stack stack{{space.frame_at(registers_[program_counter], when)}};
    while (!sample_.stack.empty() && stack.frames.size() < most_frames) {
      Dwarf_Frame* const rules = stack.frames.back().place->rules.get();
      const std::optional<Address> caller = rules != nullptr ? step_out(*rules) : std::nullopt;
      stack.is_whole = caller == no_caller;
      if (!caller || stack.is_whole || !space.has_code_at(*caller, when)) break;
      stack.frames.push_back(space.frame_at(*caller, when));
    }
    return stack;
  }

 private:
  using Value = std::optional<std::uint64_t>;
  using Expression = std::span<const Dwarf_Op>;

  static constexpr Address no_caller = 0;

  // Makes the registers the caller's, and returns an address inside its call.
  std::optional<Address> step_out(Dwarf_Frame& rules) {
    bool was_interrupted = false;  // By a signal, so that the caller is not after a call.
    const auto return_register =
        static_cast<std::size_t>(dwarf_frame_info(&rules, nullptr, nullptr, &was_interrupted));
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(&rules, &steps, &count) != 0 || return_register >= registers_.size())
      return std::nullopt;
    const Value frame = evaluate({steps, count}, 0);
    if (!frame) return std::nullopt;

    Registers callers = registers_;
    callers[stack_pointer] = *frame;
    for (std::size_t number = 0; number < callers.size(); ++number) {
      Dwarf_Op room[3];
      if (dwarf_frame_register(&rules, static_cast<int>(number), room, &steps, &count) != 0)
        return std::nullopt;
      if (number == return_register && count == 0 && steps != nullptr) return no_caller;
      if (count == 0) continue;
      // A register that an epilogue has popped lies below the stack's copy, and is right already.
      const Value saved = value_at({steps, count}, *frame);
      if (number == return_register && !saved) return std::nullopt;
      callers[number] = saved.value_or(callers[number]);
    }
    const Address next = callers[program_counter] = callers[return_register] & address_bits;
    if (callers == registers_) return std::nullopt;
    registers_ = callers;
    return next == no_caller || was_interrupted ? next : next - 1;
  }

  // `place` says where a register is saved, or what its value is.
  [[nodiscard]] Value value_at(Expression place, std::uint64_t frame) const {
    if (place.back().atom == DW_OP_regx) return register_plus(place.back().number, 0);
    if (place.back().atom == DW_OP_stack_value)
      return evaluate(place.first(place.size() - 1), frame);
    return word_at(evaluate(place, frame));
  }

  // It knows the operations that compilers and linkers write: for plain frames, for realigned ones,
  // for signals and for the linker's stubs.
  [[nodiscard]] Value evaluate(Expression steps, std::uint64_t frame) const {
    std::uint64_t values[8] = {};
    std::size_t size = 0;
    for (const Dwarf_Op& step : steps) {
      const auto pop = [&] { return size > 0 ? values[--size] : 0; };
      Value result;
      if (step.atom == DW_OP_call_frame_cfa) {
        result = frame;
      } else if (step.atom == DW_OP_bregx) {
        result = register_plus(step.number, step.number2);
      } else if (step.atom >= DW_OP_breg0 && step.atom <= DW_OP_breg31) {
        result = register_plus(step.atom - unsigned{DW_OP_breg0}, step.number);
      } else if (step.atom >= DW_OP_lit0 && step.atom <= DW_OP_lit31) {
        result = step.atom - unsigned{DW_OP_lit0};
      } else if (step.atom == DW_OP_plus_uconst) {
        result = pop() + step.number;
      } else if (step.atom == DW_OP_deref) {
        result = word_at(pop());
      } else {
        const std::uint64_t right = pop();
        result = combine(step.atom, pop(), right);
      }
      if (!result || size == std::size(values)) return std::nullopt;
      values[size++] = *result;
    }
    return size > 0 ? Value{values[size - 1]} : std::nullopt;
  }

  static Value combine(unsigned operation, std::uint64_t left, std::uint64_t right) noexcept {
    if (operation == DW_OP_plus) return left + right;
    if (operation == DW_OP_and) return left & right;
    if (operation == DW_OP_shl) return left << (right % 64);
    return operation == DW_OP_ge ? Value{left >= right ? 1 : 0} : std::nullopt;
  }

  [[nodiscard]] Value register_plus(std::uint64_t number, std::uint64_t offset) const noexcept {
    return number < registers_.size() ? Value{registers_[number] + offset} : std::nullopt;
  }

  [[nodiscard]] Value word_at(Value address) const noexcept {
    if (!address) return std::nullopt;
    const std::uint64_t offset = *address - sample_.registers[stack_pointer];
    if (offset > sample_.stack.size() || sample_.stack.size() - offset < 8) return std::nullopt;
    return Fields{std::string_view{sample_.stack}.substr(offset)}.next();
  }

  const Sample& sample_;
  Registers registers_ = sample_.registers;
};

}  // namespace command::sampling
