#include "inspection/survey.h"

#include "process/allocator.h"
#include "process/process.h"
#include "resources/samples.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_SAMPLES = 4096,
    LONGEST_LINE = 80,
};

static const char *const owner_names[OWNER_COUNT] = {
    [OWNER_NONE] = "none",       [OWNER_JAVA_HEAP] = "java-heap", [OWNER_JVM] = "jvm",
    [OWNER_STACK] = "stack",     [OWNER_ARENA] = "arena",         [OWNER_LARGE_BLOCK] = "block",
    [OWNER_MAPPING] = "mapping", [OWNER_FILE] = "file",           [OWNER_AGENT] = "agent",
};

static void add_line(struct buffer *out, const char *word, uint64_t a, uint64_t b, unsigned c) {
    char line[LONGEST_LINE];
    int length = snprintf(line, sizeof line, "%s %" PRIx64 " %" PRIx64 " %x\n", word, a, b, c);
    buffer_bytes(out, line, (size_t)length);
}

static void add_area(struct buffer *out, const struct area *area) {
    // Neighbouring heaps are one area, and each has its own chunks.
    for (uintptr_t at = area->start; at < area->end;) {
        bool has_heaps = area->owner == OWNER_ARENA && (area->flags & AREA_BREAK) == 0;
        uintptr_t end = has_heaps ? heap_end(at) : 0;
        const char *name = end != 0 ? "heap" : owner_names[area->owner];
        end = end != 0 && end < area->end ? end : area->end;
        add_line(out, name, at, end, area->flags);
        at = end;
    }
}

static void add_arena(const struct arena *arena, void *out) {
    if (arena->address == allocator_arenas().main) {
        add_line(out, "main-arena", arena->address, arena->unsorted + sizeof arena->lists, 0);
    }
    for (size_t i = 0; i < FAST_BINS; i++) {
        if (arena->fast[i] != 0) {
            add_line(out, "fast", arena->fast[i], SMALLEST_CHUNK + i * CHUNK_ALIGNMENT, 0);
        }
    }
}

static void add_size_class(size_t size, size_t count, void *out) {
    add_line(out, "size-class", size, count, 0);
}

static int64_t live_bytes(sample_ref at) {
    return sample_at(at)->written_as_live ? sample_malloc_bytes(sample_at(at)) : 0;
}

// Those that lie under evenly spaced bytes. One that is freed meanwhile is merely not found later.
static void add_samples(struct buffer *out) {
    sample_ref end = samples_end();
    int64_t total = 0;
    for (sample_ref at = 1; at < end; at++) {
        total += live_bytes(at);
    }
    int64_t spacing = total / MOST_SAMPLES + 1;
    int64_t passed = spacing / 2;
    for (sample_ref at = 1; at < end; at++) {
        passed += live_bytes(at);
        if (passed >= spacing) {
            add_line(out, "sample", sample_at(at)->address, (uint64_t)(passed - passed % spacing),
                     0);
            passed %= spacing;
        }
    }
}

bool survey_write(int fd, struct failure *failure) {
    const struct process_layout *layout = process_layout_now();
    if (layout == NULL) {
        return fail(failure, "the process cannot see its own memory; check that it has /proc");
    }
    struct buffer out = {0};
    for (size_t i = 0; i < layout_count(layout); i++) {
        if ((layout_areas(layout)[i].flags & AREA_ACCESSIBLE) != 0) {
            add_area(&out, &layout_areas(layout)[i]);
        }
    }
    if (arenas_for_each(allocator_arenas(), add_arena, &out)) {
        add_line(&out, "cache-key", allocator_cache_key(), 0, 0);
    }
    allocator_for_each_size_class(add_size_class, &out);
    add_samples(&out);
    errno = ENOMEM;
    bool is_written =
        !out.overflowed && syscall(SYS_pwrite64, fd, out.bytes, out.size, 0L) == (long)out.size;
    int error = errno;
    buffer_free(&out);
    return is_written ||
           fail(failure, "the agent cannot hand over its survey: %s", strerror(error));
}
