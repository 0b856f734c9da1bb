// The table of constants: threads that intern the same content at once, sweeps, and the limit.
#include "base/notice.h"
#include "constants/table.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    THREADS = 4,
    STACKS = 1500,
    DEEPEST = 300
};

static constant_ref found[THREADS][STACKS];

static constant_ref stack_number(int number) {
    char name[32];
    size_t length = (size_t)snprintf(name, sizeof name, "a/b%d/C%d", number % 7, number);
    constant_ref method = constants_function(constants_class(name, length, 1),
                                             constants_symbol(name + 2, length - 2));
    constant_ref frames[DEEPEST];
    size_t depth = 1 + (size_t)number % DEEPEST;
    for (size_t i = 0; i < depth; i++) {
        frames[i] = constants_frame(method, (int32_t)i % 3, 0, FRAME_INLINED);
    }
    return frames[depth - 1] && frames[0] ? constants_stack(frames, depth, number % 2) : 0;
}

static void *intern_all(void *row) {
    for (int number = 0; number < STACKS; number++) {
        ((constant_ref *)row)[number] = stack_number(number);
    }
    return NULL;
}

static void check_threads_agree(void) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, intern_all, found[i]);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert(memcmp(found[i], found[0], sizeof found[0]) == 0);
    }
}

static void check_sweeps(void) {
    for (int number = 0; number < STACKS; number++) {
        table_at(found[0][number])->key = 1; // A new record has none.
        assert(constants_stack_is_truncated(found[0][number]) == number % 2);
        if (number % 3 == 0) {
            constants_retain(found[0][number]);
        }
    }
    // Many times what the table holds, so this passes only if swept room is used again.
    for (int round = 0; round < 20; round++) {
        for (int number = 1; number < STACKS; number += 3) {
            table_mark(found[0][number]);
        }
        table_sweep();
        for (int number = 0; number < STACKS; number++) {
            constant_ref again = stack_number(number);
            assert(again != NO_CONSTANT);
            bool survived = again == found[0][number] && table_at(again)->key == 1;
            assert(survived == (number % 3 != 2));
        }
    }
    assert(notice_count() == 0);
}

static void check_limit(void) {
    int number = STACKS;
    while (stack_number(number) != NO_CONSTANT) {
        number++;
    }
    assert(notice_count() == 1 && table_wants_sweep());
    assert(stack_number(0) == found[0][0]);
}

int main(void) {
    assert(table_open(4 << 20));
    check_threads_agree();
    check_sweeps();
    check_limit();
    table_close();
    puts("ok");
}
