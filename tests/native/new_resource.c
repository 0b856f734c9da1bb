// Declares a kind of resource beside malloc's, in a whole agent, and prints what is written of it.
// Its keys are addresses that malloc's blocks have too. Argument: the recording's file.
#include "allocations/sampler.h"
#include "resources/resource.h"

#include <assert.h>
#include <stdio.h>
#include <unistd.h>

int jfr_recorder_command(const char *request, int fd, char *reply, size_t reply_size);

static char reply[16384];

static void command(const char *request) {
    assert(jfr_recorder_command(request, -1, reply, sizeof reply) == 0);
}

#define PRINTER(verb)                                                                              \
    static void print_##verb(struct buffer *out, const struct resource_event *event) {             \
        (void)out;                                                                                 \
        printf(#verb " %ld %ld %s\n", (long)event->key, (long)event->estimated_size,               \
               event->stack != 0 ? "stack" : "-");                                                 \
    }
PRINTER(taken)
PRINTER(given_back)
PRINTER(carried)

static struct resource handles = {.write_taken = print_taken,
                                  .write_given_back = print_given_back,
                                  .write_carried = print_carried};

static void take(const struct resource *kind, uintptr_t key, size_t size, float weight) {
    resource_take(kind, &(struct taking){FUNCTION_malloc, weight, .key = key, .size = size});
}

int main(int argc, char **argv) {
    char request[4200];
    assert(argc == 2);
    snprintf(request, sizeof request, "start nativemem=1024g,flush=60s,file=%s", argv[1]);
    resource_declare(&handles);
    command(request);
    for (uintptr_t key = 16; key <= 32; key += 16) {
        take(&handles, key, 100, 3);
        take(&malloc_blocks, key, 7000 + key, 1);
    }
    command("dump");
    resource_give_back(&handles, 16);
    resource_give_back(&malloc_blocks, 32);
    command("dump");
    unlink(argv[1]); // The new file begins with what is still held.
    command("stop");
    fputs(reply, stdout);
}
