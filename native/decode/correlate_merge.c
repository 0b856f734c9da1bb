// Gives a chunk's allocation events in time order, straight from its bytes.
#include "correlate_merge.h"

#include <stdlib.h>

#include "correlate_fields.h"
#include "correlate_table.h"

struct framed_event {
    const struct correlate_layout *layout; // Null for a type that is of no interest.
    struct field_reader fields;
    const uint8_t *end;
};

// Returns false where the events end, or can no longer be told apart.
static inline bool frame_event(const struct merge *merge, const uint8_t *start,
                               struct framed_event *event) {
    event->fields = (struct field_reader){start, merge->end};
    uint64_t size = field_integer(&event->fields, merge->compressed, 4);
    uint64_t type_id = field_integer(&event->fields, merge->compressed, 8);
    if (event->fields.at > merge->end || size > (uint64_t)(merge->end - start) ||
        start + size < event->fields.at) {
        return false;
    }
    event->end = start + size;
    event->layout = NULL;
    for (size_t index = 0; index < merge->layout_count; index++) {
        if (merge->layouts[index].type_id == type_id) {
            event->layout = &merge->layouts[index];
            break;
        }
    }
    return true;
}

// Carried-over blocks were there before anything in the chunk happened. Mallocs and frees that
// share a stamp stay in the order of the file.
static inline void set_order(const struct merge *merge, struct framed_event *event,
                             struct run *run) {
    static const int ranks[] = {
        [CORRELATE_COLLECTION] = -1, [CORRELATE_INHERIT] = 1, [CORRELATE_PEAK] = 2};
    enum correlate_kind kind = event->layout->kind;
    run->rank = ranks[kind];
    run->ticks = kind == CORRELATE_KEEP
                     ? INT64_MIN
                     : (int64_t)field_integer(&event->fields, merge->compressed, 8);
}

static inline bool is_before(const struct run *left, const struct run *right) {
    if (left->ticks != right->ticks) {
        return left->ticks < right->ticks;
    }
    return left->rank != right->rank ? left->rank < right->rank : left->next < right->next;
}

static int compare_runs(const void *left, const void *right) {
    return (int)is_before(right, left) - (int)is_before(left, right);
}

bool merge_begin(struct merge *merge, const uint8_t *events, size_t size, bool compressed,
                 const struct correlate_layout *layouts, size_t layout_count) {
    merge_clear(merge);
    merge->end = events + size;
    merge->compressed = compressed;
    merge->layouts = layouts;
    merge->layout_count = layout_count;

    struct run previous = {0};
    struct framed_event event;
    for (const uint8_t *at = events; frame_event(merge, at, &event); at = event.end) {
        if (event.layout == NULL) {
            continue;
        }
        struct run current = {.next = at};
        set_order(merge, &event, &current);
        if (merge->count == 0 || is_before(&current, &previous)) {
            struct run *runs =
                array_reserve(merge->runs, merge->count, &merge->capacity, sizeof *runs);
            if (runs == NULL) {
                return false;
            }
            merge->runs = runs;
            runs[merge->count++] = current;
        }
        merge->runs[merge->count - 1].end = event.end;
        previous = current;
    }
    if (merge->count > 1) {
        qsort(merge->runs, merge->count, sizeof *merge->runs, compare_runs);
    }
    return true;
}

static void begin_next_run(struct merge *merge) {
    struct run run = merge->runs[merge->waiting++];
    size_t index = merge->active++;
    for (; index > 0 && is_before(&run, &merge->runs[(index - 1) / 2]); index = (index - 1) / 2) {
        merge->runs[index] = merge->runs[(index - 1) / 2];
    }
    merge->runs[index] = run;
}

static inline void replace_first_run(struct merge *merge, struct run run) {
    size_t index = 0;
    for (size_t child = 1; child < merge->active; child = 2 * index + 1) {
        if (child + 1 < merge->active && is_before(&merge->runs[child + 1], &merge->runs[child])) {
            child++;
        }
        if (!is_before(&merge->runs[child], &run)) {
            break;
        }
        merge->runs[index] = merge->runs[child];
        index = child;
    }
    merge->runs[index] = run;
}

static inline void advance_first_run(struct merge *merge, const uint8_t *from) {
    struct run run = {.next = from, .end = merge->runs[0].end};
    struct framed_event event;
    for (; run.next < run.end && frame_event(merge, run.next, &event); run.next = event.end) {
        if (event.layout != NULL) {
            set_order(merge, &event, &run);
            replace_first_run(merge, run);
            return;
        }
    }
    merge->active--;
    replace_first_run(merge, merge->runs[merge->active]);
}

static inline bool decode_event(const struct merge *merge, struct framed_event *framed,
                                struct correlate_event *event) {
    const struct correlate_layout *layout = framed->layout;
    *event = (struct correlate_event){.kind = layout->kind};
    for (uint32_t index = 0; index < layout->field_count; index++) {
        enum correlate_role role = layout->roles[index];
        enum correlate_encoding encoding = layout->encodings[index];
        uint64_t bits = field_bits(&framed->fields, encoding, merge->compressed);
        if (role < CORRELATE_WEIGHT) {
            event->values[role] = bits;
        } else if (role == CORRELATE_WEIGHT) {
            event->weight = field_number(bits, encoding);
        }
    }
    return framed->fields.at <= framed->end;
}

bool merge_next(struct merge *merge, struct correlate_event *event) {
    for (;;) {
        if (merge->waiting < merge->count &&
            (merge->active == 0 || is_before(&merge->runs[merge->waiting], &merge->runs[0]))) {
            begin_next_run(merge);
        }
        struct framed_event framed;
        // A mapped file can change after the first pass, so its framing is checked again.
        if (merge->active == 0 || !frame_event(merge, merge->runs[0].next, &framed) ||
            framed.layout == NULL) {
            return false;
        }
        bool is_whole = decode_event(merge, &framed, event);
        advance_first_run(merge, framed.end);
        if (is_whole) {
            return true;
        }
        merge->invalid_events++;
    }
}

void merge_clear(struct merge *merge) {
    free(merge->runs);
    *merge = (struct merge){0};
}
