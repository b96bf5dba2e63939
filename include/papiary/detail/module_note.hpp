#pragma once

// Leaves a note in the program or shared library that is being built. A note is no symbol, so no
// version script or link option hides it, and modules.hpp finds it at run time. This is C++17.

// As a statement in a function. The note has this type, and points to one writable word that starts
// as `value`. An object file gets it once, and only if the function is compiled into that file.
#define PAPIARY_DETAIL_NOTE(type, value) PAPIARY_DETAIL_NOTE_OF(type, value)
#define PAPIARY_DETAIL_NOTE_OF(type, value)                    \
  __asm__ __inline__(".ifndef .Lpapiary_word_" #type           \
                     "\n"                                      \
                     ".pushsection .data.papiary, \"aw\"\n"    \
                     ".balign 8\n"                             \
                     ".Lpapiary_word_" #type ": .dc.a " #value \
                     "\n"                                      \
                     ".popsection\n"                           \
                     ".pushsection .note.papiary, \"a\"\n"     \
                     ".balign 4\n"                             \
                     ".long 8, 4, " #type                      \
                     "\n"                                      \
                     ".asciz \"papiary\"\n"                    \
                     ".long .Lpapiary_word_" #type             \
                     " - .\n"                                  \
                     ".popsection\n"                           \
                     ".endif"                                  \
                     :                                         \
                     :)

// The word holds the address of the module's `papiary_marker_1`. The types from 3 up are the ABI
// versions of prelude.hpp.
#define PAPIARY_DETAIL_MARKER_NOTE 1
