#include "functions/selection.h"

#include "options/options.h"

#include <fnmatch.h>

struct selection selection;

void selection_set(const struct options *options) {
    const char *glob = options->function_glob[0] != '\0' ? options->function_glob : "*";
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        selection.has[i] = fnmatch(glob, hooked_functions[i].name, 0) == 0;
    }
    selection.min_size = options->min_size;
    selection.max_size = options->max_size;
}
