// The one symbol that a library or the plugin exports, named by the macro MODULE.

struct Module;
const Module& this_module();

extern "C" [[gnu::visibility("default")]] const Module* MODULE() { return &this_module(); }
