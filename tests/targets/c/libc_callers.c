// Memory that libc allocates for the program, and memory from functions found by dlsym.
#include "scenario.h"

#include <dirent.h>

void *volatile kept;

int main(void) {
    start_recording();
    char *text = NULL;
    CHECK(asprintf(&text, "%30010d", 1) == 30010);
    FILE *stream = fmemopen(text, 30010, "r");
    char *line = NULL;
    size_t capacity = 0;
    CHECK(getline(&line, &capacity, stream) == 30010);
    fclose(stream);
    kept = opendir("/");

    void *(*found_malloc)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*found_free)(void *) = dlsym(RTLD_DEFAULT, "free");
    kept = found_malloc(5003);
    found_free(malloc(5005));
    stop_recording();
    found_free(found_malloc(5007));
}
