// libc keeps a thread's descriptor at the top of its stack, and in it the stack's start and size,
// side by side. Such a pair that describes the very range in which it lies marks a stack.
#include "process/stacks.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    DESCRIPTOR_SIZE = 2560,
    SMALLEST_STACK = 16 << 10,
    // On aarch64 the thread-local variables lie above the descriptor.
    MOST_ABOVE_DESCRIPTOR = 256 << 10,
    // In struct linux_dirent64.
    ENTRY_SIZE_OFFSET = 16,
    ENTRY_NAME_OFFSET = 19,
};

static bool claim_described_at(struct layout *layout, const struct pages *pages,
                               uintptr_t address) {
    const struct area *area = layout_find(layout, address);
    if (area == NULL || area->owner != OWNER_NONE || !area_is_plain(area)) {
        return false;
    }
    uintptr_t words[DESCRIPTOR_SIZE / sizeof(uintptr_t)];
    size_t size = area->end - address < sizeof words ? area->end - address : sizeof words;
    if (!pages_peek(pages, words, address, size)) {
        return false;
    }
    for (size_t i = 0; i + 1 < size / sizeof words[0]; i++) {
        uintptr_t start = words[i];
        uintptr_t end = start + words[i + 1];
        if (start % memory_page_size() == 0 && start < address && end > address &&
            end <= area->end && end - address <= MOST_ABOVE_DESCRIPTOR &&
            end - start >= SMALLEST_STACK && layout_find(layout, start) != NULL) {
            layout_claim(layout, start, (end + memory_page_size() - 1) & -memory_page_size(),
                         OWNER_STACK);
            return true;
        }
    }
    return false;
}

// The kernel knows where each thread's list of robust mutexes starts, which is in its descriptor.
// This finds the stacks that the kernel merged with the mapping above them.
static size_t claim_running(struct layout *layout, const struct pages *pages) {
    int tasks = file_open("/proc/self/task");
    if (tasks < 0) {
        return 0;
    }
    size_t count = 0;
    char entries[2048];
    for (long got; (got = syscall(SYS_getdents64, tasks, entries, sizeof entries)) > 0;) {
        uint16_t entry_size;
        for (long at = 0; at < got; at += entry_size) {
            memcpy(&entry_size, entries + at + ENTRY_SIZE_OFFSET, sizeof entry_size);
            long thread = strtol(entries + at + ENTRY_NAME_OFFSET, NULL, 10);
            uintptr_t list = 0;
            size_t size;
            count += thread > 0 && syscall(SYS_get_robust_list, thread, &list, &size) == 0 &&
                     claim_described_at(layout, pages, list);
        }
    }
    file_close(tasks);
    return count;
}

size_t stacks_claim(struct layout *layout, const struct pages *pages) {
    size_t count =
        1 + claim_running(layout, pages); // The first thread's stack is known by its name.
    layout_settle(layout);
    const struct area *areas = layout_areas(layout);
    for (size_t i = 1; i < layout_count(layout); i++) {
        bool guarded = areas[i - 1].flags == 0 && areas[i - 1].end == areas[i].start;
        count += guarded && areas[i].end - areas[i].start >= SMALLEST_STACK &&
                 claim_described_at(layout, pages, areas[i].end - DESCRIPTOR_SIZE);
    }
    layout_settle(layout);
    return count;
}
