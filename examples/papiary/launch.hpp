#pragma once

// What `papiary run` tells its preloaded library, through the environment.

namespace command {

// The board is a file in memory, which the launched process holds. The processes that it starts
// leave word there.
inline constexpr const char* board_name = "papiary-run";

}  // namespace command

namespace command::variable {

// The id of the process that was launched, the number of ranks that its launcher spoke of, and the
// descriptor of its board.
inline constexpr const char* launch = "PAPIARY_RUN";

// The program may read PAPI_EVENTS and PAPI_MULTIPLEX itself, so the options leave those alone.
inline constexpr const char* events = "PAPIARY_RUN_EVENTS";
inline constexpr const char* multiplex = "PAPIARY_RUN_MULTIPLEX";

}  // namespace command::variable
