// Takes stock when a recording ends, and writes what was found.
#include "reachability/reachability.h"

#include "base/clock.h"
#include "base/guard.h"
#include "base/notice.h"
#include "base/thread.h"
#include "freeze/freeze.h"
#include "options/options.h"
#include "output/pool.h"
#include "output/writer.h"
#include "reachability/inventory.h"
#include "reachability/scan.h"
#include "resources/live.h"
#include "schema.h"

#include <dlfcn.h>
#include <unistd.h>

static struct {
    bool counts, scans;
    atomic_bool has_result;
    int64_t time;
    struct inventory_totals totals;
    struct blocks blocks;
} stock;

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    stock.scans = options->exit_scan;
    stock.counts = options->totals || options->exit_scan;
    if (stock.counts) {
        inventory_open(stock.scans);
    }
    return true;
}

static bool is_alone(void) {
    return threads_count() == thread_agent_count() + 1 && !thread_is_agents();
}

// These two exist for leak checkers. Nothing may use stdio or locales in earnest afterwards.
static void let_runtimes_free(void) {
    void *functions[] = {dlsym(RTLD_DEFAULT, "_ZN9__gnu_cxx9__freeresEv"),
                         dlsym(RTLD_DEFAULT, "__libc_freeres")};
    dlerror();
    uint8_t guard = this_thread.guard;
    this_thread.guard = GUARD_FORWARDING; // Under which frees are seen.
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (functions[i]) {
            ((void (*)(void))(uintptr_t)functions[i])();
        }
    }
    this_thread.guard = guard;
}

void reachability_conclude(void (*leave_loader_alone)(void)) {
    if (!stock.counts || stock.has_result) {
        return;
    }
    struct own_stack own_stack;
    own_stack_capture(&own_stack);
    bool alone = is_alone();
    if (leave_loader_alone != NULL && alone) {
        leave_loader_alone();
        let_runtimes_free();
    }
    inventory_hold();
    stock.time = clock_ticks();
    stock.totals = inventory_totals();
    if (stock.totals.is_incomplete) {
        notice_raise("no-totals", "Not every block could be kept track of, for lack of memory or "
                                  "because a thread was suspended within malloc. So the recording "
                                  "has no exact totals and no scan for lost blocks.");
    } else if (stock.scans) {
        scan_blocks(&stock.blocks, stock.totals.live_blocks, &own_stack, alone);
    }
    for (size_t i = 0; i < stock.blocks.count; i++) {
        stock.blocks.all[i].stack = live_retain_stack_of(stock.blocks.all[i].start);
    }
    inventory_let_go();
    stock.has_result = !stock.totals.is_incomplete;
}

static void flush(struct buffer *out, bool last) {
    static const char *const kinds[] = {"definitely_lost", "indirectly_lost", "possibly_lost",
                                        "still_reachable"};
    if (!last || !stock.has_result) {
        return;
    }
    for (size_t i = 0; i < stock.blocks.count; i++) {
        const struct block *block = &stock.blocks.all[i];
        emit_reachability(out, &(struct reachability_event){
                                   .start_time = stock.time,
                                   .stack_trace = pool_key(block->stack),
                                   .address = (int64_t)block->start,
                                   .size = (int64_t)block->size,
                                   .indirect_size = (int64_t)block->indirect_size,
                                   .kind = kinds[block->reach],
                               });
        writer_spill(out);
    }
    emit_heap_totals(out, &(struct heap_totals_event){
                              .start_time = stock.time,
                              .allocated_size = (int64_t)stock.totals.allocated_bytes,
                              .allocations = (int64_t)stock.totals.allocations,
                              .frees = (int64_t)stock.totals.frees,
                              .live_size = (int64_t)stock.totals.live_bytes,
                              .live_blocks = (int64_t)stock.totals.live_blocks,
                          });
}

// The retained stacks go with the table of constants.
static void stop(void) {
    if (stock.counts) {
        inventory_close();
        blocks_free(&stock.blocks);
    }
    stock.counts = false;
    stock.has_result = false;
}

const struct part reachability_part = {
    .start = start, .flush = flush, .stop = stop, .after_fork = inventory_after_fork};
