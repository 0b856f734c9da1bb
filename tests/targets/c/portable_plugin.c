// A library that portable.c loads while it is being recorded.
#include <stdlib.h>

void *plugin_leak(void) {
    char *volatile block = malloc(1019);
    return block;
}
