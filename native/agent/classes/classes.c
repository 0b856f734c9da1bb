// A new loader's classes count at the stack that defined its first, since they stay or go together,
// and whoever made the loader is to blame for them all. Other classes are sampled.
#include "classes/classes.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/random.h"
#include "classes/address_set.h"
#include "constants/table.h"
#include "hotspot/hotspot.h"
#include "output/pool.h"
#include "process/pace.h"
#include "resources/polled.h"
#include "schema.h"
#include "stack/workspace.h"

#define NEW_LOADER_AGE (10 * SECOND)

enum {
    SAMPLED_ONE_IN = 8,
    BATCHES_SEARCHED = 256,
    BATCH_BITS = 20,     // The low bits of a class's id count within its batch.
    LOOKING_PARTS = 1000 // Of one core.
};

// Classes of one loader that count at one stack. The names are the first's and its loader's.
struct batch {
    struct polled polled;
    uintptr_t loader;
    int64_t first_at, last_at;
    uint64_t bytes, written_bytes;
    uint32_t count, written;
    bool begins_loader;
};

static struct polled_list batches = {.item_size = sizeof(struct batch)};
static uint64_t random_state;
static struct class_collection_event unwritten_collection;

// Of the thread that polls.
static struct {
    struct unloading seen;
    uint64_t collections_before; // At `counted_at`.
    int64_t counted_at;
    struct pace pace;
} looking;

// Under the lock.
static bool joins_new_loader(uintptr_t loader, uint64_t size) {
    int64_t now = clock_ticks();
    size_t count = polled_count(&batches);
    for (size_t back = 1; back <= count && back <= BATCHES_SEARCHED; back++) {
        struct batch *batch = polled_at(&batches, count - back);
        if (now - batch->first_at > NEW_LOADER_AGE) {
            break;
        }
        if (batch->loader == loader && batch->begins_loader && batch->polled.ended_at == 0 &&
            batch->count + 1 < 1U << BATCH_BITS) {
            batch->count++;
            batch->bytes += size;
            batch->last_at = now;
            return true;
        }
    }
    return false;
}

static bool needs_own_batch(const struct defined_class *defined, uint64_t size) {
    if (defined->is_first) {
        return true;
    }
    lock_acquire(LOCK_POLLED);
    bool is_sampled = !joins_new_loader(defined->loader, size) &&
                      random_next(&random_state) % SAMPLED_ONE_IN == 0;
    lock_release(LOCK_POLLED);
    return is_sampled;
}

void classes_defined(enum function function, uintptr_t reference, int32_t size) {
    struct workspace_hold hold;
    if (reference == 0 || size <= 0 || !vm_is_ready() || !workspace_enter(&hold)) {
        return;
    }
    struct defined_class defined;
    if (defined_class_read(&defined, reference) && needs_own_batch(&defined, (uint64_t)size)) {
        struct batch batch = {.polled.thread = workspace_thread(&hold),
                              .polled.stack = workspace_stack(&hold, function),
                              .loader = defined.loader,
                              .bytes = (uint64_t)size,
                              .count = 1,
                              .begins_loader = defined.is_first};
        defined_class_names(&defined, batch.polled.names);
        lock_acquire(LOCK_POLLED);
        batch.first_at = batch.last_at = clock_ticks();
        polled_add(&batches, &batch.polled);
        lock_release(LOCK_POLLED);
    }
    workspace_leave(&hold);
}

static void collect_loader(uintptr_t loader, void *addresses) {
    buffer_bytes(addresses, &loader, sizeof loader);
}

// Under the lock. `live` holds the loaders that there were at `listed_at`.
static void end_unloaded(struct address_set live, int64_t listed_at) {
    int64_t now = clock_ticks();
    for (size_t i = polled_count(&batches); i-- > 0;) {
        struct batch *batch = polled_at(&batches, i);
        if (batch->first_at < listed_at && batch->polled.ended_at == 0 &&
            !address_set_has(live, batch->loader)) {
            batch->polled.ended_at = now;
        }
        if (batch->begins_loader) { // Any older loader at this address is gone.
            address_set_remove(live, batch->loader);
        }
    }
}

// Under the lock, once what the collection unloaded has been ended.
static void note_collection(struct unloading unloading, int64_t listed_at) {
    bool has_unloaded = unloading.classes != looking.seen.classes && unloading.steps == 1;
    if (has_unloaded || unloading.collections - looking.collections_before >= unloading.steps) {
        unwritten_collection = (struct class_collection_event){
            clock_ticks(), unloading.steps == 1 ? listed_at : looking.counted_at};
        looking.collections_before = unloading.collections;
        looking.counted_at = listed_at;
    }
}

static void look_for_unloaded(struct unloading unloading) {
    int64_t listed_at = clock_ticks();
    struct buffer addresses = {0};
    struct address_set live = {0};
    if (vm_for_each_loader(collect_loader, &addresses) &&
        vm_unloading().classes == unloading.classes) {
        live = address_set_of(&addresses);
    }
    if (live.slots != NULL) {
        lock_acquire(LOCK_POLLED);
        end_unloaded(live, listed_at);
        note_collection(unloading, listed_at);
        lock_release(LOCK_POLLED);
        looking.seen = unloading;
    }
    memory_unmap(live.slots);
    buffer_free(&addresses);
}

static void poll_loaders(bool last) {
    if (!vm_is_ready()) {
        return;
    }
    int64_t now = clock_ticks();
    struct unloading unloading = vm_unloading();
    lock_acquire(LOCK_POLLED);
    bool has_classes = polled_count(&batches) > 0;
    lock_release(LOCK_POLLED);
    if (!has_classes || looking.counted_at == 0) { // Earlier collections prove nothing.
        looking.collections_before = unloading.collections;
        looking.counted_at = has_classes ? now : 0;
        looking.seen = has_classes ? (struct unloading){.classes = unloading.classes} : unloading;
    }
    bool has_changed = unloading.classes != looking.seen.classes ||
                       unloading.collections != looking.seen.collections;
    if (has_changed && (last || pace_is_due(&looking.pace, now, 0))) {
        int64_t began = thread_cpu_time();
        look_for_unloaded(unloading);
        pace_charge(&looking.pace, now, thread_cpu_time() - began, LOOKING_PARTS);
    }
}

static int64_t id_of(const struct batch *batch, uint32_t index) {
    return (int64_t)(batch->polled.id << BATCH_BITS | index);
}

static float weight_of(const struct batch *batch) {
    return batch->begins_loader ? 1 : SAMPLED_ONE_IN;
}

// Shares out `bytes` evenly, without a remainder.
static int64_t share_of(uint64_t bytes, uint32_t count, uint32_t index) {
    return (int64_t)(bytes / count + (index < bytes % count));
}

static const char *text_of(constant_ref symbol) {
    return symbol != NO_CONSTANT ? (const char *)table_at(symbol)->content : NULL;
}

static void write_names(struct buffer *out, const struct batch *batch, int64_t time) {
    emit_class_names(out, &(struct class_names_event){
                              .start_time = time,
                              .id = id_of(batch, 0),
                              .name = text_of(batch->polled.names[0]),
                              .loader_class = text_of(batch->polled.names[1]),
                              .is_first = batch->begins_loader,
                              .weight = weight_of(batch),
                          });
}

static void write_new(struct buffer *out, struct batch *batch) {
    if (batch->written == 0) {
        write_names(out, batch, batch->first_at);
    }
    uint32_t count = batch->count - batch->written;
    for (uint32_t i = 0; i < count; i++) {
        emit_class_defined(out, &(struct class_defined_event){
                                    .start_time = batch->last_at,
                                    .event_thread = pool_key(batch->polled.thread),
                                    .stack_trace = pool_key(batch->polled.stack),
                                    .id = id_of(batch, batch->written + i),
                                    .size = share_of(batch->bytes - batch->written_bytes, count, i),
                                    .weight = weight_of(batch),
                                });
    }
    batch->written = batch->count;
    batch->written_bytes = batch->bytes;
}

static void write_carried(struct buffer *out, const struct batch *batch, int64_t now) {
    write_names(out, batch, now);
    for (uint32_t i = 0; i < batch->written; i++) {
        emit_live_class(out, &(struct live_class_event){
                                 .start_time = now,
                                 .event_thread = pool_key(batch->polled.thread),
                                 .stack_trace = pool_key(batch->polled.stack),
                                 .id = id_of(batch, i),
                                 .size = share_of(batch->written_bytes, batch->written, i),
                                 .weight = weight_of(batch),
                                 .allocation_time = batch->first_at,
                             });
    }
}

static void carry_over(struct buffer *out) {
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&batches); i++) {
        const struct batch *batch = polled_at(&batches, i);
        if (batch->written > 0) {
            write_carried(out, batch, batches.flushed_at);
        }
    }
    lock_release(LOCK_POLLED);
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    lock_acquire(LOCK_POLLED);
    for (size_t i = 0; i < polled_count(&batches); i++) {
        struct batch *batch = polled_at(&batches, i);
        write_new(out, batch);
        for (uint32_t k = 0; batch->polled.ended_at != 0 && k < batch->count; k++) {
            emit_class_unloaded(
                out, &(struct class_unloaded_event){batch->polled.ended_at, id_of(batch, k)});
        }
    }
    polled_end_flush(&batches);
    if (unwritten_collection.start_time != 0) {
        emit_class_collection(out, &unwritten_collection);
        unwritten_collection.start_time = 0;
    }
    lock_release(LOCK_POLLED);
}

static bool start(const struct options *options, struct failure *failure) {
    (void)options;
    (void)failure;
    batches = (struct polled_list){.item_size = batches.item_size}; // A fork leaves its parent's.
    random_state = random_seed();
    unwritten_collection.start_time = 0;
    memset(&looking, 0, sizeof looking);
    return true;
}

static void stop(void) {
    polled_clear(&batches);
}

const struct part classes_part = {
    .start = start, .poll = poll_loaders, .carry_over = carry_over, .flush = flush, .stop = stop};
