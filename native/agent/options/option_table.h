// The one list of options: their names, forms and bounds.
#pragma once

#include "options/options.h"

#include <string.h>

enum option_form {
    FORM_FLAG,
    FORM_COUNT,
    FORM_SIZE,
    FORM_INTERVAL,
    FORM_TIME,
    FORM_TEXT,
    FORM_CSTACK,
    FORM_LABEL,
    FORM_ROTATION,
    FORM_IMPLIED, // A word for what is always so.
    FORM_EVENT,
};

struct option {
    const char *name;
    enum option_form form;
    size_t offset; // Of its field in struct options.
    uint64_t least;
    uint64_t most;     // For text, the size of its field.
    const char *wants; // Ends the sentence "NAME takes ...".
};

static inline bool option_is_named(const struct option *option, const char *name, size_t length) {
    return strlen(option->name) == length && memcmp(option->name, name, length) == 0;
}

// Ends with an entry that has no name.
extern const struct option option_table[];
// By enum cstack, and ends with NULL.
extern const char *const cstack_names[];
