#include "output/writer.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/thread.h"
#include "constants/table.h"
#include "output/allocations.h"
#include "output/chunk.h"
#include "output/destination.h"
#include "output/sources.h"
#include "output/statistics.h"
#include "sampling/rate.h"
#include "sampling/sampler.h"
#include "sampling/site.h"

#include <errno.h>
#include <string.h>

// How long a thread of the program waits for a writer that shows no progress.
#define STALL (3 * SECOND)

static struct {
    const struct options *options;
    struct bell wake;
    struct bell progress;
    atomic_uint wakes_served;
    atomic_uint stalled_at;
    atomic_bool must_finish;
    atomic_bool has_ended;
    int64_t flushed_at;
    int64_t file_began_at;
    uint64_t file_opening_size;
    uint64_t chunk_opening_size;
} writer;

void writer_wake(void) {
    bell_ring(&writer.wake);
}

void writer_spill(struct buffer *out) {
    size_t size = out->size;
    chunk_spill();
    if (unlikely(out->size < size)) {
        bell_ring(&writer.progress);
    }
}

static void commit(bool is_last) {
    writer.flushed_at = clock_ticks();
    chunk_commit(writer.flushed_at, is_last);
    atomic_store(&statistics.file_bytes, (int64_t)chunk_file_size());
}

static void flush(bool ends_recording) {
    sources_flush(chunk_events(), ends_recording);
    commit(ends_recording);
}

static void begin_chunk(bool in_new_file) {
    chunk_begin(writer.flushed_at, in_new_file);
    sources_begin_chunk(chunk_events());
    commit(false);
    writer.chunk_opening_size = chunk_size();
}

static void note_file_opened(void) {
    writer.chunk_opening_size = chunk_size();
    writer.file_opening_size = chunk_file_size();
    writer.file_began_at = writer.flushed_at;
}

static bool rotation_is_due(void) {
    uint64_t size = writer.options->rotate_size;
    int64_t period = (int64_t)writer.options->rotate_period;
    return (size > 0 && chunk_file_size() - writer.file_opening_size >= size) ||
           (period > 0 && writer.flushed_at - writer.file_began_at >= period);
}

static void rotate(void) {
    commit(true);
    if (chunk_error() == 0) {
        destination_switch();
        begin_chunk(true);
        sources_carry_over(chunk_events());
        commit(false);
        note_file_opened();
    }
    destination_publish(chunk_error() == 0);
}

static void sweep_constants(void) {
    sites_pause();
    allocations_mark_constants();
    table_sweep();
    stack_forget_constants();
    sites_resume(true);
}

static void flush_and_tidy(void) {
    flush(false);
    rate_review();
    if (chunk_error() != 0) {
        return;
    }
    if (rotation_is_due() && destination_prepare_next()) {
        rotate();
    } else if (chunk_size() - writer.chunk_opening_size >= writer.options->chunk_size) {
        begin_chunk(false);
    }
    if (table_wants_sweep()) {
        sweep_constants();
    }
}

static void run(void *unused) {
    (void)unused;
    int64_t period = (int64_t)writer.options->flush_period;
    int64_t due = clock_ticks() + period;
    while (chunk_error() == 0) {
        unsigned wakes = bell_read(&writer.wake);
        int64_t now = clock_ticks();
        if (atomic_load(&writer.must_finish)) {
            break;
        }
        if (now < due && wakes == atomic_load(&writer.wakes_served)) {
            bell_wait(&writer.wake, wakes, due - now);
            continue;
        }
        due = now + period;
        flush_and_tidy();
        atomic_store(&writer.wakes_served, wakes);
        bell_ring(&writer.progress);
    }
    sampler_stop();
    if (chunk_error() == 0) {
        // The last poll may wait for a lock that an exiting thread holds, so samples go first.
        flush(false);
        bell_ring(&writer.progress);
        sources_poll(true);
        flush(true);
    }
    atomic_store(&writer.has_ended, true);
    bell_ring(&writer.progress);
}

bool writer_start(const struct options *options, struct failure *failure) {
    writer.options = options;
    writer.flushed_at = 0;
    atomic_store(&writer.wakes_served, bell_read(&writer.wake));
    atomic_store(&writer.stalled_at, writer_progress() - 1);
    atomic_store(&writer.must_finish, false);
    atomic_store(&writer.has_ended, false);
    begin_chunk(true);
    note_file_opened();
    if (chunk_error() != 0) {
        return fail(failure, "cannot write %.700s: %s; make room, or choose another file",
                    destination_name(), strerror(chunk_error()));
    }
    return thread_spawn("jfr-writer", run, NULL) ||
           fail(failure, "cannot start a thread: %s; raise the limit on threads", strerror(errno));
}

unsigned writer_progress(void) {
    return bell_read(&writer.progress);
}

bool writer_await_progress(unsigned seen) {
    int64_t deadline = clock_monotonic() + STALL;
    // Only the first thread to meet a stall has to sit it out.
    while (writer_progress() == seen && atomic_load(&writer.stalled_at) != seen) {
        int64_t left = deadline - clock_monotonic();
        if (left <= 0 || writer_has_ended()) {
            atomic_store(&writer.stalled_at, seen);
        } else {
            bell_wait(&writer.progress, seen, left);
        }
    }
    return writer_progress() != seen;
}

bool writer_flush(void) {
    writer_wake();
    unsigned wanted = bell_read(&writer.wake);
    for (;;) {
        unsigned seen = writer_progress();
        if ((int)(atomic_load(&writer.wakes_served) - wanted) >= 0) {
            return true;
        }
        if (!writer_await_progress(seen)) {
            return false;
        }
    }
}

bool writer_finish(bool is_patient) {
    atomic_store(&writer.must_finish, true);
    writer_wake();
    for (unsigned seen = writer_progress(); !writer_has_ended(); seen = writer_progress()) {
        if (is_patient) {
            bell_wait(&writer.progress, seen, SECOND);
        } else if (!writer_await_progress(seen)) {
            return writer_has_ended();
        }
    }
    return true;
}

bool writer_has_ended(void) {
    return atomic_load(&writer.has_ended);
}

int writer_error(void) {
    return chunk_error();
}

void writer_close(void) {
    chunk_close();
}
