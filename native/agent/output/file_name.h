// The names of recordings. Not for use inside a hook. `out` holds PATH_MAX bytes, and each
// function is false when the name does not fit.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Expands %p, %t and %%, and makes the name absolute, since the program may change its folder.
// %n in the last part is `number`, and %n{MAX} its remainder.
bool file_name_expand(char *out, const char *pattern, uint64_t number);
// How many names %n gives: 0 without it, and UINT64_MAX without a MAX.
uint64_t file_name_count(const char *pattern);
// out.jfr with the tag "7" gives out.7.jfr.
bool file_name_tagged(char *out, const char *path, const char *tag);

enum {
    TIME_TAG_SIZE = sizeof "20240131-235959"
};
// The recording's start, in UTC.
void file_name_time_tag(char out[TIME_TAG_SIZE]);
