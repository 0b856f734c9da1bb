// Tells `recorder inspect` what only the process itself knows of its memory. The inspector does all
// the reading, from outside. For the control thread, while a recording runs.
#pragma once

#include "base/failure.h"

// Writes lines of a word and numbers in hexadecimal to the file:
//   OWNER START END FLAGS   an accessible area
//   main-arena START END    glibc's lists, which point to free chunks
//   fast HEAD SIZE          a list of free chunks that look as if they were in use
//   cache-key KEY           what marks the others that do
//   size-class SIZE COUNT   jemalloc's blocks in use
//   sample ADDRESS BYTES    a sampled block, and the bytes that it stands for
bool survey_write(int fd, struct failure *failure);
