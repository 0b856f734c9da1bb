// Queues traced calls for the writer. When the queue is full they are counted, so that tracing
// never makes the program wait.
#include "trace/trace.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/memory.h"
#include "functions/selection.h"
#include "options/options.h"
#include "output/pool.h"
#include "output/writer.h"
#include "schema.h"
#include "stack/workspace.h"

enum {
    QUEUE_SIZE = 1 << 15
};

struct entry {
    struct traced_call call;
    int64_t time;
    constant_ref thread, stack;
};

atomic_bool trace_is_on;
static atomic_bool is_wanted[FUNCTION_COUNT];

// Hooks fill one half of `entries` while the writer empties the other.
static struct entry *entries;
static struct entry *filling;
static atomic_size_t filled;
static atomic_llong lost;

static void enqueue(struct workspace_hold *hold, const struct traced_call *call) {
    struct entry entry = {.call = *call,
                          .thread = workspace_thread(hold),
                          .stack = workspace_stack(hold, call->function)};
    lock_acquire(LOCK_TRACE);
    size_t index = filled;
    if (index < QUEUE_SIZE) {
        constants_retain(entry.thread);
        constants_retain(entry.stack);
        entry.time = clock_ticks();
        filling[index] = entry;
        filled = index + 1;
    } else {
        lost++;
    }
    lock_release(LOCK_TRACE);
    if (index == QUEUE_SIZE / 4) {
        writer_wake();
    }
}

void trace_call(const struct traced_call *call) {
    struct workspace_hold hold;
    if (!is_wanted[call->function] || !workspace_enter_sheltered(&hold)) {
        return;
    }
    // Asked again, since this may be another recording by now.
    if (is_wanted[call->function] && selection_admits(call->function, call->size)) {
        if (filled < QUEUE_SIZE) {
            enqueue(&hold, call);
        } else {
            lost++;
        }
    }
    workspace_leave(&hold);
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    entries = filling = options->trace ? memory_map(2 * QUEUE_SIZE * sizeof *entries) : NULL;
    filled = 0;
    lost = 0;
    trace_is_on = options->trace;
    // A free has no size that could be within bounds.
    bool bounded = options->min_size > 0 || options->max_size < UINT64_MAX;
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        is_wanted[i] = entries != NULL && selection.has[i] &&
                       !(bounded && hooked_functions[i].role == ROLE_FREES);
    }
    return true;
}

static void emit_entry(struct buffer *out, const struct entry *entry) {
    const struct traced_call *call = &entry->call;
    const struct hooked_function *function = &hooked_functions[call->function];
    emit_call(out, &(struct call_event){
                       .start_time = entry->time,
                       .event_thread = pool_key(entry->thread),
                       .stack_trace = pool_key(entry->stack),
                       .function = function->symbol,
                       .argument0 = (int64_t)call->arguments[0],
                       .argument1 = (int64_t)call->arguments[1],
                       .argument2 = (int64_t)call->arguments[2],
                       .argument3 = (int64_t)call->arguments[3],
                       .argument4 = (int64_t)call->arguments[4],
                       .argument5 = (int64_t)call->arguments[5],
                       .result = (int64_t)call->result,
                       .error = call->error,
                   });
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    if (entries == NULL) {
        return;
    }
    lock_acquire(LOCK_TRACE);
    const struct entry *full = filling;
    size_t count = atomic_exchange(&filled, 0);
    struct lost_calls_event losses = {clock_ticks(), atomic_exchange(&lost, 0)};
    filling = filling == entries ? entries + QUEUE_SIZE : entries;
    lock_release(LOCK_TRACE);
    for (size_t i = 0; i < count; i++) {
        emit_entry(out, &full[i]);
        constants_release(full[i].thread);
        constants_release(full[i].stack);
        writer_spill(out);
    }
    if (losses.count > 0) {
        emit_lost_calls(out, &losses);
    }
}

static void stop(void) {
    trace_is_on = false;
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        is_wanted[i] = false;
    }
    memory_unmap(entries);
    entries = NULL;
}

const struct part trace_part = {.start = start, .flush = flush, .stop = stop};
