#include "functions/selection.h"

#include "options/options.h"

#include <fnmatch.h>

static bool is_selected[FUNCTION_COUNT];
static uint64_t min_size, max_size;

void selection_set(const struct options *options) {
    const char *glob = options->function_glob[0] != '\0' ? options->function_glob : "*";
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        is_selected[i] = fnmatch(glob, hooked_functions[i].name, 0) == 0;
    }
    min_size = options->min_size;
    max_size = options->max_size;
}

bool selection_has(enum function function) {
    return is_selected[function];
}

bool selection_admits(enum function function, size_t size) {
    return is_selected[function] && size >= min_size && size <= max_size;
}
