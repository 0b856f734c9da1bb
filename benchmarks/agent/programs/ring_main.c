// The ring without a JVM, for counting instructions: ring_main PAIRS SIZE [AGENT].
#include "ring.h"

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc > 3) {
        static char reply[16384];
        int (*command)(const char *, int, char *, size_t) =
            dlsym(dlopen(argv[3], RTLD_NOW), "jfr_recorder_command");
        if (!command || command("start nativemem=1g,file=out.jfr", -1, reply, sizeof reply)) {
            fprintf(stderr, "the agent did not start: %s\n", reply);
            return 1;
        }
    }
    ring_turn(ring_create(atoi(argv[2]), atoi(argv[2])), atol(argv[1]));
    return 0;
}
