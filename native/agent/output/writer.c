#include "output/writer.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/wakeup.h"
#include "constants/table.h"
#include "output/chunk.h"
#include "output/destination.h"
#include "stack/workspace.h"

#include <errno.h>
#include <string.h>

// How long a thread of the program waits for a writer that shows no progress.
#define STALL (3 * SECOND)

enum writer_state {
    WRITER_ENDED,
    WRITER_PAUSED,
    WRITER_RUNNING,
    WRITER_TOLD_TO_PAUSE,
    WRITER_TOLD_TO_FINISH
};

static struct {
    _Atomic enum writer_state state;
    const struct options *options;
    struct wakeup wake;
    struct wakeup progress;
    atomic_uint wakes_served;
    atomic_uint stalled_at;
    atomic_uint_fast64_t file_bytes;
    int64_t next_flush;
    int64_t flushed_at;
    int64_t file_began_at;
    uint64_t file_opening_size;
    uint64_t chunk_opening_size;
} writer;

void writer_wake(void) {
    wakeup_send(&writer.wake);
}

void writer_spill(struct buffer *out) {
    size_t size = out->size;
    chunk_spill();
    if (unlikely(out->size < size)) {
        wakeup_send(&writer.progress);
    }
}

static void commit(bool is_last) {
    writer.flushed_at = clock_ticks();
    chunk_commit(writer.flushed_at, is_last);
    atomic_store(&writer.file_bytes, chunk_file_size());
}

static void flush(bool ends_recording) {
    parts_flush(chunk_events(), ends_recording);
    commit(ends_recording);
}

static void begin_chunk(bool in_new_file) {
    chunk_begin(writer.flushed_at, in_new_file);
    parts_begin_chunk(chunk_events());
    commit(false);
    writer.chunk_opening_size = chunk_size();
}

static void note_file_opened(void) {
    destination_watch();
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

// The new file begins with all that is still live, so that it can be read alone.
static void begin_file(void) {
    begin_chunk(true);
    parts_carry_over(chunk_events());
    commit(false);
    note_file_opened();
}

static void rotate(void) {
    commit(true);
    if (chunk_error() == 0) {
        destination_switch();
        begin_file();
    }
    destination_publish(chunk_error() == 0);
}

// True when the file was deleted or truncated, and a new one has taken its place.
static bool replace_spoiled_file(void) {
    bool is_replaced = chunk_error() == 0 && destination_replace_if_spoiled(chunk_file_size());
    if (is_replaced) {
        begin_file();
    }
    return is_replaced;
}

static void sweep_constants(void) {
    workspaces_pause();
    parts_mark_constants();
    table_sweep();
    parts_forget_constants();
    workspaces_resume();
}

static void flush_and_tidy(void) {
    replace_spoiled_file();
    flush(false);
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

static void finish(void) {
    parts_end_sampling();
    replace_spoiled_file();
    if (chunk_error() == 0) {
        // The last poll may wait for a lock that an exiting thread holds, so samples go first.
        flush(false);
        wakeup_send(&writer.progress);
        parts_poll(true);
        replace_spoiled_file();
        flush(true);
    }
    destination_close();
    atomic_store(&writer.state, WRITER_ENDED);
    wakeup_send(&writer.progress);
}

static bool change_state(enum writer_state from, enum writer_state to) {
    return atomic_compare_exchange_strong(&writer.state, &from, to);
}

static void run(void) {
    while (chunk_error() == 0) {
        unsigned wakes = wakeup_read(&writer.wake);
        int64_t now = clock_ticks();
        if (atomic_load(&writer.state) == WRITER_TOLD_TO_FINISH) {
            break;
        }
        if (change_state(WRITER_TOLD_TO_PAUSE, WRITER_PAUSED)) {
            return;
        }
        if (now < writer.next_flush && wakes == atomic_load(&writer.wakes_served)) {
            wakeup_wait(&writer.wake, wakes, writer.next_flush - now);
            continue;
        }
        writer.next_flush = now + (int64_t)writer.options->flush_period;
        flush_and_tidy();
        atomic_store(&writer.wakes_served, wakes);
        wakeup_send(&writer.progress);
    }
    finish();
}

static bool start(const struct options *options, struct failure *failure) {
    writer.options = options;
    writer.flushed_at = 0;
    atomic_store(&writer.wakes_served, wakeup_read(&writer.wake));
    atomic_store(&writer.stalled_at, writer_progress() - 1);
    writer.next_flush = clock_ticks() + (int64_t)options->flush_period;
    begin_chunk(true);
    note_file_opened();
    if (chunk_error() != 0) {
        destination_remove();
        return fail(failure, "cannot write %.700s: %s; make room, or choose another file",
                    destination_name(), destination_explain(chunk_error()));
    }
    atomic_store(&writer.state, WRITER_PAUSED);
    return true;
}

int writer_spawn(void) {
    if (!change_state(WRITER_PAUSED, WRITER_RUNNING)) {
        return 0;
    }
    int error = thread_spawn(THREAD_WRITER, NULL, run);
    if (error != 0) {
        atomic_store(&writer.state, WRITER_PAUSED);
    }
    return error;
}

bool writer_pause(void) {
    change_state(WRITER_RUNNING, WRITER_TOLD_TO_PAUSE);
    writer_wake();
    return thread_await_end(THREAD_WRITER, SECOND) ||
           (!change_state(WRITER_TOLD_TO_PAUSE, WRITER_RUNNING) && !writer_is_at_work());
}

bool writer_is_at_work(void) {
    return atomic_load(&writer.state) >= WRITER_RUNNING;
}

unsigned writer_progress(void) {
    return wakeup_read(&writer.progress);
}

bool writer_await_progress(unsigned seen) {
    int64_t deadline = clock_monotonic() + STALL;
    // Only the first thread to meet a stall has to sit it out.
    while (writer_progress() == seen && atomic_load(&writer.stalled_at) != seen) {
        int64_t left = deadline - clock_monotonic();
        if (left <= 0 || writer_has_ended()) {
            atomic_store(&writer.stalled_at, seen);
        } else {
            wakeup_wait(&writer.progress, seen, left);
        }
    }
    return writer_progress() != seen;
}

bool writer_flush(void) {
    writer_wake();
    unsigned wanted = wakeup_read(&writer.wake);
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
    if (change_state(WRITER_PAUSED, WRITER_TOLD_TO_FINISH)) {
        finish();
    }
    change_state(WRITER_RUNNING, WRITER_TOLD_TO_FINISH);
    writer_wake();
    for (unsigned seen = writer_progress(); !writer_has_ended(); seen = writer_progress()) {
        if (is_patient) {
            wakeup_wait(&writer.progress, seen, SECOND);
        } else if (!writer_await_progress(seen)) {
            return writer_has_ended();
        }
    }
    return true;
}

bool writer_has_ended(void) {
    return atomic_load(&writer.state) == WRITER_ENDED;
}

int writer_error(void) {
    return destination_is_lost() ? ENOENT : chunk_error();
}

uint64_t writer_file_bytes(void) {
    return atomic_load(&writer.file_bytes);
}

static void after_fork(void) {
    atomic_store(&writer.state, WRITER_ENDED);
}

const struct part writer_part = {.start = start, .stop = chunk_close, .after_fork = after_fork};
