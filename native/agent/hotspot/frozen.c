#include "hotspot/frozen.h"

#include "hotspot/check.h"
#include "hotspot/compiled.h"
#include "hotspot/extension.h"
#include "hotspot/fields.h"
#include "hotspot/frame.h"
#include "hotspot/heap.h"
#include "hotspot/hotspot.h"
#include "hotspot/interpreted.h"
#include "hotspot/structs.h"

enum {
    LOOK_BACK_WORDS = 16, // A frame's slots are not read in the order of their addresses.
    CHUNK_LIMIT = 1 << 16,
    MOST_ATTEMPTS = 4,
};

static struct java_field thread_continuation = {"java/lang/Thread", "cont", 0};
static struct java_field continuation_tail = {"jdk/internal/vm/Continuation", "tail", 0};
static struct java_field chunk_parent = {"jdk/internal/vm/StackChunk", "parent", 0};
static struct java_field chunk_size = {"jdk/internal/vm/StackChunk", "size", 0};
static struct java_field chunk_sp = {"jdk/internal/vm/StackChunk", "sp", 0};
static struct java_field chunk_bottom = {"jdk/internal/vm/StackChunk", "bottom", 0};
static struct java_field chunk_arguments = {"jdk/internal/vm/StackChunk", "argsize", 0};

// A chunk holds frames as a stack does, after its fields. Positions in it count words.
struct chunk {
    struct heap_visit *visit;
    uintptr_t object;
    int32_t stack_offset;
    int64_t size, top, end;
    struct frozen_window *window;
    int64_t window_start, window_end;
};

static bool is_certain(const struct heap_visit *visit) {
    return !visit->in_doubt && heap_visit_holds(visit);
}

static int32_t int_field(struct chunk *chunk, struct java_field *field) {
    return heap_int(chunk->visit, chunk->object,
                    java_field_offset(field, chunk->visit, chunk->object));
}

static bool open_chunk(struct chunk *chunk) {
    uintptr_t klass = heap_klass(chunk->visit, chunk->object);
    chunk->stack_offset = heap_instance_size(klass);
    chunk->size = int_field(chunk, &chunk_size);
    chunk->top = int_field(chunk, &chunk_sp);
    bool has_bottom = java_field_offset(&chunk_bottom, chunk->visit, chunk->object) != VM_ABSENT;
    chunk->end = has_bottom ? int_field(chunk, &chunk_bottom)
                            : chunk->size - int_field(chunk, &chunk_arguments);
    return chunk->stack_offset != VM_ABSENT && is_certain(chunk->visit);
}

// 0 after a failure. What it gives was copied while the chunk stood still.
static uintptr_t word_at(struct chunk *chunk, int64_t position) {
    if (position < chunk->window_start || position >= chunk->window_end) {
        int64_t start = position > LOOK_BACK_WORDS ? position - LOOK_BACK_WORDS : 0;
        int64_t end = start + FROZEN_WINDOW_WORDS;
        end = end < chunk->size ? end : chunk->size;
        if (position < 0 || position >= end ||
            !heap_copy(chunk->visit, chunk->window->words, chunk->object,
                       chunk->stack_offset + start * WORD, (size_t)(end - start) * WORD) ||
            !is_certain(chunk->visit)) {
            chunk->visit->failed = true;
            chunk->window_end = chunk->window_start;
            return 0;
        }
        chunk->window_start = start;
        chunk->window_end = end;
    }
    return chunk->window->words[position - chunk->window_start];
}

// Freezing turns the pointers into the stack that an interpreter frame holds into distances.
static int64_t follow(struct chunk *chunk, int64_t origin, int64_t position) {
    return origin + (int32_t)word_at(chunk, position);
}

struct frozen_frame {
    int64_t link; // Where its callee saved its frame pointer, followed by its return address.
    int64_t sp;
};

static bool add_interpreted(struct chunk *chunk, struct frozen_frame *frame,
                            struct frames *frames) {
    int64_t fp = follow(chunk, frame->link, frame->link);
    uintptr_t bcp = word_at(chunk, fp + layout.slot.bcp);
    uintptr_t method = word_at(chunk, fp + layout.slot.method);
    bool is_last = follow(chunk, fp, fp + layout.slot.locals) + 1 >= chunk->end;
    int64_t caller_sp = is_last ? chunk->end : follow(chunk, fp, fp + layout.slot.sender_sp);
    if (chunk->visit->failed || fp <= frame->link) {
        return false;
    }
    *frame = (struct frozen_frame){is_last ? chunk->end : fp, caller_sp};
    uint32_t stamp = (uint32_t)vm_safepoint_stamp();
    constant_ref cached = interpreted_cached(method, bcp, stamp);
    if (cached) {
        frames_add(frames, cached);
    }
    return cached || interpreted_add(frames, method, bcp, stamp);
}

static bool add_compiled(struct chunk *chunk, uintptr_t pc, struct frozen_frame *frame,
                         struct frames *frames) {
    struct code_position known = compiled_add(pc, frames);
    if (known.kind == CODE_DEOPTIMIZED) {
        pc = strip_return_address(word_at(chunk, frame->sp + known.offset / WORD));
        known = code_range_holds(code_cache, pc) ? compiled_add(pc, frames) : known;
    }
    if (known.kind == CODE_EXTENSIBLE) {
        uintptr_t stored = word_at(chunk, frame->sp + extension_slot(known.offset) / WORD);
        uint32_t size = chunk->visit->failed ? 0 : extension_real_size(known.offset, stored);
        known = (struct code_position){size ? CODE_JAVA : CODE_UNKNOWN, size};
    }
    int64_t caller_sp = frame->sp + known.offset / WORD;
    bool is_last = caller_sp >= chunk->end - LINK_WORDS;
    int64_t link = is_last ? chunk->end : caller_sp - LINK_WORDS;
    bool advances = link > frame->link;
    *frame = (struct frozen_frame){link, caller_sp};
    return advances && (known.kind == CODE_JAVA || known.kind == CODE_STUB);
}

static bool add_chunk(struct chunk *chunk, struct frames *frames) {
    const struct code_range interpreter = interpreter_range();
    struct frozen_frame frame = {chunk->top - LINK_WORDS, chunk->top};
    while (frame.link + LINK_WORDS < chunk->end) {
        uintptr_t pc = strip_return_address(word_at(chunk, frame.link + SLOT_RETURN));
        if (frames_overflowed(frames) || !code_range_holds(code_cache, pc) ||
            !(code_range_holds(interpreter, pc) ? add_interpreted(chunk, &frame, frames)
                                                : add_compiled(chunk, pc, &frame, frames))) {
            return false;
        }
    }
    return true;
}

static bool add_chunks(struct heap_visit *visit, uintptr_t thread, struct frozen_window *window,
                       struct frames *frames) {
    uintptr_t object = heap_thread_object(visit, thread);
    object = java_field_follow(&thread_continuation, visit, object);
    object = java_field_follow(&continuation_tail, visit, object);
    for (int i = 0; object && i < CHUNK_LIMIT; i++) {
        struct chunk chunk = {.visit = visit, .object = object, .window = window};
        if (!open_chunk(&chunk) || !add_chunk(&chunk, frames)) {
            return false;
        }
        object = java_field_follow(&chunk_parent, visit, object);
    }
    return !object && is_certain(visit);
}

// Any safepoint spoils a visit, also one that moves nothing. A collection is not waited for.
bool frozen_add(uintptr_t thread, struct frozen_window *window, struct frames *frames) {
    size_t before = frames->count;
    for (int attempt = 1;; attempt++) {
        struct heap_visit visit = heap_visit_begin();
        if (add_chunks(&visit, thread, window, frames)) {
            return vm_check_until_passed(CHECK_FROZEN_FRAMES, frames->count > before);
        }
        if (!heap_visit_was_disturbed(&visit)) {
            if (!visit.in_doubt && !frames_overflowed(frames)) {
                vm_check_until_passed(CHECK_FROZEN_FRAMES, false);
            }
            return false;
        }
        if (attempt == MOST_ATTEMPTS || visit.began_in_collection) {
            return false;
        }
        frames->count = before;
    }
}
