#include "process/glibc_totals.h"

#ifdef __GLIBC__

#include "process/counters.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WRAP (UINT64_C(1) << 32)

// struct mallinfo2, which old headers lack.
struct wide_info {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};

// The end of malloc_info's XML, where the sums over all arenas are.
struct tail {
    char text[1024];
    size_t size;
};

static ssize_t keep_tail(void *cookie, const char *text, size_t size) {
    struct tail *tail = cookie;
    const size_t room = sizeof tail->text - 1;
    size_t taken = size < room ? size : room;
    size_t kept = tail->size < room - taken ? tail->size : room - taken;
    memmove(tail->text, tail->text + tail->size - kept, kept);
    memcpy(tail->text + kept, text + size - taken, taken);
    tail->size = kept + taken;
    tail->text[tail->size] = '\0';
    return (ssize_t)size;
}

static bool read_size(const char *sums, const char *element, uint64_t *size) {
    static const char attribute[] = "size=\"";
    const char *at = strstr(sums, element);
    if (at == NULL || (at = strstr(at, attribute)) == NULL) {
        return false;
    }
    *size = strtoull(at + strlen(attribute), NULL, 10);
    return true;
}

// The number nearest to `rough` that has these low 32 bits.
static uint64_t unwrap(uint64_t low_bits, uint64_t rough) {
    return rough + WRAP / 2 < low_bits ? low_bits
                                       : low_bits + (rough + WRAP / 2 - low_bits) / WRAP * WRAP;
}

// malloc_info does not wrap, but old versions leave each arena's top chunk out.
static bool restore_high_bits(struct wide_info *info) {
    struct tail tail = {0};
    FILE *stream = fopencookie(&tail, "w", (cookie_io_functions_t){.write = keep_tail});
    if (stream == NULL) {
        return false;
    }
    malloc_info(0, stream);
    fclose(stream);
    const char *sums = tail.text;
    for (const char *next; (next = strstr(sums, "</heap>")) != NULL;) {
        sums = next + 1;
    }
    uint64_t fast;
    uint64_t rest;
    uint64_t arenas;
    uint64_t mapped;
    if (!read_size(sums, "<total type=\"fast\"", &fast) ||
        !read_size(sums, "<total type=\"rest\"", &rest) ||
        !read_size(sums, "<system type=\"current\"", &arenas)) {
        return false;
    }
    info->fordblks = unwrap(info->fordblks, fast + rest);
    info->uordblks = unwrap(info->uordblks, arenas > info->fordblks ? arenas - info->fordblks : 0);
    if (read_size(sums, "<total type=\"mmap\"", &mapped)) {
        info->hblkhd = unwrap(info->hblkhd, mapped);
    }
    return true;
}

static bool read_narrow_info(struct wide_info *info) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    struct mallinfo narrow = mallinfo();
#pragma GCC diagnostic pop
    info->uordblks = (unsigned)narrow.uordblks;
    info->fordblks = (unsigned)narrow.fordblks;
    info->hblkhd = (unsigned)narrow.hblkhd;
    struct counters counters;
    return (counters_read(&counters) && counters.data < WRAP) || restore_high_bits(info);
}

bool glibc_totals(uintptr_t mallinfo2_address, struct allocator_totals *totals) {
    struct wide_info info;
    if (mallinfo2_address != 0) {
        info = ((struct wide_info (*)(void))mallinfo2_address)();
    } else if (!read_narrow_info(&info)) {
        return false;
    }
    *totals = (struct allocator_totals){info.uordblks + info.hblkhd, info.fordblks, info.hblkhd};
    return true;
}

#else

bool glibc_totals(uintptr_t mallinfo2_address, struct allocator_totals *totals) {
    (void)mallinfo2_address;
    (void)totals;
    return false;
}

#endif
