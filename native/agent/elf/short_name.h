// Cuts a demangled name down to what a stack shows. Pure.
#pragma once

// "void ns::f<int>(int) const [clone .cold]" gives "ns::f<int>". A Rust name loses its hash and
// its escapes. Works in place, and gives a pointer into `name`.
const char *shorten_name(char *name);
