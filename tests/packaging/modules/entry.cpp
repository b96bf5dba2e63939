// The one symbol that a library or the plugin exports, named by the macro MODULE.

#include "module.hpp"

extern "C" [[gnu::visibility("default")]] const Module* MODULE() { return &this_module(); }
