// The ring without a JVM, for counting instructions: ring_main PAIRS SIZE.
#include "ring.h"

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    ring_turn(ring_create(atoi(argv[2]), atoi(argv[2])), atol(argv[1]));
    return 0;
}
