// Allocates as the lines on its standard input say, and answers each with "done".
//
//   start [OPTIONS] | stop | dump | status    for the agent
//   keep COUNT SIZE | release                 blocks that stay, and the end of them all
//   churn COUNT SIZE [KEEP_ONE_IN]            blocks that are freed at once
//   spike COUNT SIZE                          blocks that are all live for a moment
//   spread COUNT DEPTH KEEP_ONE_IN            churn of 555 bytes, each with a stack of its own
//   escape SIZE                               a free that no hook sees, and the address again
//   lock                                      mlockall; prints the bytes that it adds, or -1
#include "scenario.h"

#include <stdint.h>
#include <sys/mman.h>

void __libc_free(void *block);

static void *blocks[1 << 20];
static long block_count;
void *volatile kept;

NAMED static void keep(long count, size_t size) {
    while (count-- > 0) {
        blocks[block_count++] = malloc(size);
    }
}

NAMED static void release(long down_to) {
    while (block_count > down_to) {
        free(blocks[--block_count]);
    }
}

NAMED static void churn(long count, size_t size, long keep_one_in) {
    for (long i = 1; i <= count; i++) {
        free(malloc(size));
        if (keep_one_in > 0 && i % keep_one_in == 0) {
            keep(1, size + 1);
        }
    }
}

NAMED static void *descend(uint64_t path, long depth) {
    if (depth == 0) {
        return kept = malloc(555);
    }
    if (path & 1) {
        kept = descend(path >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        kept = descend(path >> 1, depth - 1);
    }
    return kept;
}

static void spread(long count, long depth, long keep_one_in) {
    static uint64_t path;
    for (long i = 1; i <= count; i++) {
        void *block = descend(path++, depth);
        if (i % keep_one_in != 0) {
            free(block);
        }
    }
}

static void escape(size_t size) {
    void *block = malloc(size);
    uintptr_t address = (uintptr_t)block;
    __libc_free(block);
    block = malloc(size);
    CHECK((uintptr_t)block == address);
    free(block);
}

int main(void) {
    char line[4096];
    setvbuf(stdout, NULL, _IOLBF, 0);
    while (fgets(line, sizeof line, stdin) != NULL) {
        char verb[16] = "";
        long a = 0, b = 0, c = 0, before = block_count;
        line[strcspn(line, "\n")] = '\0';
        sscanf(line, "%15s %ld %ld %ld", verb, &a, &b, &c);
        if (strcmp(verb, "start") == 0) {
            start_with(line + strlen(verb));
        } else if (strcmp(verb, "keep") == 0) {
            keep(a, b);
        } else if (strcmp(verb, "release") == 0) {
            release(0);
        } else if (strcmp(verb, "churn") == 0) {
            churn(a, b, c);
        } else if (strcmp(verb, "spike") == 0) {
            keep(a, b);
            release(before);
        } else if (strcmp(verb, "spread") == 0) {
            spread(a, b, c);
        } else if (strcmp(verb, "escape") == 0) {
            escape(a);
        } else if (strcmp(verb, "lock") == 0) {
            long resident = resident_bytes();
            printf("locked %ld\n", mlockall(MCL_CURRENT) == 0 ? resident_bytes() - resident : -1);
        } else {
            print_status(verb);
        }
        puts("done");
    }
}
