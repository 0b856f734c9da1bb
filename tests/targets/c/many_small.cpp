// Keeps COUNT blocks of SIZE bytes from each of three functions, which may call one another.
#include "scenario.h"

void *volatile kept;

int main(int, char **argv) {
    long count = atol(argv[1]);
    size_t size = atol(argv[2]);
    start_recording();
    for (long i = 0; i < count; i++) {
        kept = malloc(size);
        kept = calloc(1, size + 1);
        kept = new char[size + 2];
    }
    stop_recording();
}
