#include "libc/thread_descriptor.h"

#include "base/memory.h"
#include "base/probe.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    WORD = sizeof(uintptr_t),
    SMALLEST_STACK = 16 << 10,
    // On aarch64 the thread-local variables lie above the descriptor.
    MOST_ABOVE_DESCRIPTOR = 256 << 10,
    LARGEST_MUTEX = 128,
};

// Gives the count of words. The page after the descriptor's may be the next stack's guard.
static size_t read_descriptor(uintptr_t words[THREAD_DESCRIPTOR_SIZE / WORD], uintptr_t address) {
    if (probe_read(words, address, THREAD_DESCRIPTOR_SIZE)) {
        return THREAD_DESCRIPTOR_SIZE / WORD;
    }
    size_t in_page = memory_page_size() - address % memory_page_size();
    return in_page < THREAD_DESCRIPTOR_SIZE && probe_read(words, address, in_page) ? in_page / WORD
                                                                                   : 0;
}

struct span thread_stack_described_at(uintptr_t address) {
    uintptr_t words[THREAD_DESCRIPTOR_SIZE / WORD];
    size_t count = read_descriptor(words, address);
    for (size_t i = 0; i + 1 < count; i++) {
        struct span stack = {words[i], words[i] + words[i + 1]};
        if (stack.start != 0 && stack.start % memory_page_size() == 0 &&
            span_holds(stack, address) && span_holds(stack, address + i * WORD) &&
            stack.end - address <= MOST_ABOVE_DESCRIPTOR &&
            stack.end - stack.start >= SMALLEST_STACK) {
            return stack;
        }
    }
    return (struct span){0};
}

struct span thread_stack_of_pointer(uintptr_t thread_pointer) {
#ifdef __x86_64__
    return thread_stack_described_at(thread_pointer);
#else
    return thread_stack_described_at(thread_pointer - THREAD_DESCRIPTOR_SIZE);
#endif
}

// By the calling thread's own. 0 if it is not there.
static size_t find_id_offset(void) {
    uintptr_t words[THREAD_DESCRIPTOR_SIZE / WORD];
    size_t size = read_descriptor(words, (uintptr_t)pthread_self()) * WORD;
    int32_t own = (int32_t)syscall(SYS_gettid);
    // Flags and counts come before glibc's, and in a container an id may be as small as they are.
#if defined(__GLIBC__) && defined(__x86_64__)
    size_t first = 0x2c0;
#elif defined(__GLIBC__)
    size_t first = 0xc0;
#else
    size_t first = WORD;
#endif
    for (size_t at = first; at < size; at += WORD) {
        if (memcmp((const char *)words + at, &own, sizeof own) == 0) {
            return at;
        }
    }
    return 0;
}

int32_t thread_id_described_at(uintptr_t address) {
    static atomic_size_t offset;
    if (offset == 0) {
        offset = find_id_offset();
    }
    int32_t id;
    return offset != 0 && probe_read(&id, address + offset, sizeof id) ? id : 0;
}

struct descriptor_mark thread_descriptor_mark(void) {
    uintptr_t words[THREAD_DESCRIPTOR_SIZE / WORD];
    uintptr_t own = (uintptr_t)pthread_self();
    size_t count = read_descriptor(words, own);
    for (size_t i = 1; i + 1 < count; i++) {
        // The constant leads from a mutex's link back to its lock.
        if (words[i] == own + i * WORD && words[i + 1] > (uintptr_t)-LARGEST_MUTEX) {
            return (struct descriptor_mark){i * WORD, words[i + 1]};
        }
    }
    return (struct descriptor_mark){0};
}

uintptr_t thread_descriptor_marked_at(struct descriptor_mark mark, uintptr_t address) {
    uintptr_t next = 0;
    bool is_mark = mark.offset != 0 && probe_read(&next, address + WORD, WORD);
    return is_mark && next == mark.constant ? address - mark.offset : 0;
}
