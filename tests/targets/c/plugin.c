// A library that allocates in its constructor and on request.
#include <stdlib.h>

static void *volatile kept;

__attribute__((constructor)) static void set_up(void) {
    kept = malloc(6001);
    free(malloc(6003));
}

void *plugin_allocate(size_t size) {
    kept = malloc(size);
    return kept;
}

void plugin_free(void *block) {
    free(block);
    kept = NULL;
}
