// A range of addresses. Pure.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct span {
    uintptr_t start, end;
};

static inline bool span_holds(struct span span, uintptr_t address) {
    return address >= span.start && address < span.end;
}
