// The one list of options: their names, forms and bounds.
#pragma once

#include "options/options.h"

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
};

struct option {
    const char *name;
    enum option_form form;
    size_t offset; // Of its field in struct options.
    uint64_t least;
    uint64_t most;     // For text, the size of its field.
    const char *wants; // Ends the sentence "NAME takes ...".
};

// Ends with an entry that has no name.
extern const struct option option_table[];
// By enum cstack, and ends with NULL.
extern const char *const cstack_names[];
