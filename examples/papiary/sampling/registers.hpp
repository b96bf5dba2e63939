#pragma once

// All that sampling knows of a kind of CPU. Registers have DWARF's numbers.

#include <array>
#include <cstddef>
#include <cstdint>

namespace command::sampling {

#if defined(__x86_64__)

// The mask of the registers to ask the kernel for, and their numbers in the order in which it gives
// them.
inline constexpr std::uint64_t sampled_registers = 0xff01ff;
inline constexpr std::array<std::size_t, 17> order_of_registers{0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                                8, 9, 10, 11, 12, 13, 14, 15};
inline constexpr std::size_t stack_pointer = 7;
inline constexpr std::size_t program_counter = 16;
inline constexpr std::uint64_t address_bits = ~std::uint64_t{0};

#elif defined(__aarch64__)

inline constexpr std::uint64_t sampled_registers = 0x1ffffffff;
inline constexpr std::array<std::size_t, 33> order_of_registers{
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
inline constexpr std::size_t stack_pointer = 31;
inline constexpr std::size_t program_counter = 32;
// A return address may have a signature above these.
inline constexpr std::uint64_t address_bits = (std::uint64_t{1} << 48U) - 1;

#else

// On other CPUs a sample has its function alone, without callers. The libraries that MPI calls then
// pass for the program's hot code.
inline constexpr std::uint64_t sampled_registers = 0;
inline constexpr std::array<std::size_t, 0> order_of_registers{};
inline constexpr std::size_t stack_pointer = 0;
inline constexpr std::size_t program_counter = 1;
inline constexpr std::uint64_t address_bits = ~std::uint64_t{0};

#endif

using Registers = std::array<std::uint64_t, program_counter + 1>;

}  // namespace command::sampling
