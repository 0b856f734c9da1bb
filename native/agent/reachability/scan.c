// Gets the memory for a scan, and runs it while the program's other threads stand still.
#include "reachability/scan.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/notice.h"
#include "process/lines.h"
#include "reachability/roots.h"

#include <string.h>

struct scan {
    struct marker marker;
    struct roots roots;
    struct freezer freezer;
    bool are_frozen;
    bool is_done;
};

static void run(const struct frozen_thread *others, size_t count, void *context) {
    struct scan *scan = context;
    if (areas_read(&scan->marker.areas)) {
        roots_scan(&scan->roots, (struct other_threads){others, count, scan->are_frozen});
        marker_finish(&scan->marker);
        scan->is_done = true;
    }
}

static void run_among_threads(struct scan *scan) {
    int error = freeze_and_run(&scan->freezer, run, scan);
    // A scan that was begun and failed has left its marks.
    if (error != 0 && scan->marker.areas.count == 0) {
        bool is_filtered = error == FREEZE_UNDER_FILTER;
        notice_raise("threads-not-stopped",
                     "The program's other threads could not be stopped for the scan (%s%s), "
                     "so their registers were not seen and their stacks counted whole. Blocks may "
                     "be in the wrong class.",
                     is_filtered ? "its seccomp filter may forbid ptrace" : "ptrace: ",
                     is_filtered ? "" : strerror(error));
        scan->are_frozen = false;
        run(NULL, 0, scan);
    }
}

static void say_what_was_unknown(const struct roots *roots) {
    if (roots->has_unknown_heaps) {
        notice_raise(
            "unknown-heaps-scanned",
            "Some blocks lie in memory that is not laid out as the recorder knows glibc's. "
            "Old pointers in its free parts were taken for real ones, so lost blocks may "
            "look reachable.");
    }
    if (roots->has_unknown_stacks) {
        notice_raise("unknown-stacks-scanned",
                     "This C library describes its threads in a way that the recorder does not "
                     "know. Their stacks counted whole, so lost blocks may look reachable.");
    }
}

bool scan_blocks(struct blocks *blocks, size_t count, const struct own_stack *own_stack,
                 bool is_alone) {
    struct scan scan = {.are_frozen = true};
    struct marker *marker = &scan.marker;
    marker->page_map = proc_open("pagemap");
    marker->pending = memory_map((count + 1) * sizeof(struct block *));
    if (marker->pending && blocks_from_inventory(&marker->blocks, count) &&
        areas_open(&marker->areas) && (is_alone || freezer_open(&scan.freezer)) &&
        roots_open(&scan.roots, marker, own_stack)) {
        if (is_alone) {
            run(NULL, 0, &scan);
        } else {
            run_among_threads(&scan);
        }
    }
    say_what_was_unknown(&scan.roots);
    roots_close(&scan.roots);
    freezer_close(&scan.freezer);
    areas_close(&marker->areas);
    memory_unmap(marker->pending);
    if (marker->page_map >= 0) {
        file_close(marker->page_map);
    }
    if (!scan.is_done) {
        blocks_free(&marker->blocks);
        notice_raise("no-scan",
                     "The scan for lost blocks failed: it needs /proc, and some memory.");
    }
    *blocks = marker->blocks;
    return scan.is_done;
}
