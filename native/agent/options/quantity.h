// Reads counts, sizes and times as people type them. Pure functions.
// jfr/quantities.py takes the same spellings; tests/unit/test_quantities.py checks both.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool quantity_count(const char *text, uint64_t *count);
// 512k, 1.5 MiB, .5gb: powers of 1024. A bare number is bytes.
bool quantity_size(const char *text, uint64_t *bytes);
// 250ms, 30s, 5m or 5min, 1h30m, 1d. A bare number is seconds.
bool quantity_time(const char *text, uint64_t *nanos);
