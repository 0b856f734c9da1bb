// Gives a chunk's allocation events in time order, straight from its bytes.
#include "correlate_merge.h"

#include <stdlib.h>

#include "correlate_table.h"
#include "values.h"

struct head {
    const uint8_t *start;
    uint64_t size;
    const struct correlate_layout *layout; // Null for a type that is of no interest.
    struct cursor fields;
};

ALWAYS_INLINE struct head read_head(const struct merge *merge, const uint8_t *start,
                                    const uint8_t *end) {
    struct head head = {.start = start, .fields = {start, end, false}};
    head.size = cursor_small_varint(&head.fields);
    uint64_t type_id = cursor_small_varint(&head.fields);
    for (size_t index = 0; index < merge->layout_count; index++) {
        if (merge->layouts[index].type_id == type_id) {
            head.layout = &merge->layouts[index];
            break;
        }
    }
    return head;
}

ALWAYS_INLINE bool fits(const struct head *head, uint64_t room) {
    return head->size >= (uint64_t)(head->fields.at - head->start) && head->size <= room;
}

// Carried-over blocks were there before anything in the chunk happened. Mallocs and frees that
// share a stamp stay in the order of the file.
ALWAYS_INLINE void set_order(struct head *head, struct run *run) {
    static const int32_t ranks[] = {
        [CORRELATE_COLLECTION] = -1, [CORRELATE_INHERIT] = 1, [CORRELATE_PEAK] = 2};
    enum correlate_kind kind = head->layout->kind;
    run->rank = ranks[kind];
    run->ticks = kind == CORRELATE_KEEP ? INT64_MIN : (int64_t)cursor_varint(&head->fields);
}

ALWAYS_INLINE bool is_before(const struct run *left, const struct run *right) {
    if (left->ticks != right->ticks) {
        return left->ticks < right->ticks;
    }
    return left->rank != right->rank ? left->rank < right->rank : left->next < right->next;
}

static int compare_runs(const void *left, const void *right) {
    return (int)is_before(right, left) - (int)is_before(left, right);
}

static bool add_run(struct merge *merge, struct run run) {
    struct run *runs = array_reserve(merge->runs, merge->count, &merge->capacity, sizeof *runs);
    if (runs == NULL) {
        merge->has_no_memory = true;
        return false;
    }
    merge->runs = runs;
    runs[merge->count++] = run;
    return true;
}

static void add_window(struct merge *merge, size_t first_run) {
    struct window *windows = array_reserve(merge->windows, merge->window_count,
                                           &merge->window_capacity, sizeof *windows);
    if (windows == NULL) {
        merge->has_no_memory = true;
        return;
    }
    uint64_t offset = merge->runs[first_run].next;
    merge->windows = windows;
    windows[merge->window_count++] =
        (struct window){.offset = offset,
                        .size = merge->runs[merge->count - 1].end - offset,
                        .runs_left = merge->count - first_run};
}

enum jfr_stop merge_scan(struct merge *merge, struct jfr_walk *walk) {
    const uint8_t *window_end = walk->window + walk->window_size;
    const uint64_t end_offset = walk->window_offset + walk->window_size;
    const size_t first_run = merge->count;
    enum jfr_stop stop = JFR_NEEDS_BYTES;
    struct run previous = {0};
    uint64_t at = walk->position;
    walk->needed = UINT64_C(2) * VARINT_MAX_BYTES;
    while (at < end_offset) {
        struct head head = read_head(merge, walk->window + (at - walk->window_offset), window_end);
        if (!LIKELY(!head.fields.failed && fits(&head, walk->end - at))) {
            stop = head.fields.failed && end_offset < walk->end ? JFR_NEEDS_BYTES : JFR_BAD_SIZE;
            break;
        }
        if (head.layout != NULL && !merge->has_no_memory) {
            if (!LIKELY(head.size <= end_offset - at)) {
                walk->needed = head.size;
                break;
            }
            struct run current = {.window = (uint32_t)merge->window_count, .next = at};
            set_order(&head, &current);
            bool goes_on = merge->count > first_run && !is_before(&current, &previous);
            if (goes_on || add_run(merge, current)) {
                merge->runs[merge->count - 1].end = at + head.size;
            }
            previous = current;
        }
        at += head.size;
    }
    walk->position = at;
    if (merge->count > first_run) {
        add_window(merge, first_run);
    }
    return stop;
}

static void begin_next_run(struct merge *merge) {
    struct run run = merge->runs[merge->waiting++];
    size_t index = merge->active++;
    for (; index > 0 && is_before(&run, &merge->runs[(index - 1) / 2]); index = (index - 1) / 2) {
        merge->runs[index] = merge->runs[(index - 1) / 2];
    }
    merge->runs[index] = run;
}

ALWAYS_INLINE void replace_first_run(struct merge *merge, struct run run) {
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

// The file may have changed since it was scanned, so what was found then is checked again.
ALWAYS_INLINE bool read_next(const struct merge *merge, const struct run *run, struct head *head) {
    if (run->next >= run->end) {
        return false;
    }
    const struct window *window = &merge->windows[run->window];
    const uint8_t *start = window->bytes + (run->next - window->offset);
    *head = read_head(merge, start, window->bytes + window->size);
    return !head->fields.failed && fits(head, run->end - run->next);
}

ALWAYS_INLINE void advance_first_run(struct merge *merge, uint64_t distance) {
    struct run run = merge->runs[0];
    struct head head;
    for (run.next += distance; read_next(merge, &run, &head); run.next += head.size) {
        if (head.layout != NULL) {
            set_order(&head, &run);
            replace_first_run(merge, run);
            return;
        }
    }
    struct window *window = &merge->windows[run.window];
    if (--window->runs_left == 0) {
        free(window->bytes);
        window->bytes = NULL;
    }
    merge->active--;
    replace_first_run(merge, merge->runs[merge->active]);
}

// An event that does not fit its type is left out. The reader has warned of it.
ALWAYS_INLINE bool decode_event(const struct merge *merge, struct head *head,
                                struct correlate_event *event) {
    const struct correlate_layout *layout = head->layout;
    const struct jfr_type *type = find_type(merge->schema, layout->type_id);
    const struct jfr_field *fields = &merge->schema->fields[type->first_field];
    const uint8_t *end = head->start + head->size;
    *event = (struct correlate_event){.kind = layout->kind};
    for (uint32_t index = 0; index < type->field_count; index++) {
        if (LIKELY(is_number(&fields[index]))) {
            event->values[layout->roles[index]] = read_number(fields[index].kind, &head->fields);
        } else if (head->fields.at <= end) {
            const struct value_reader skipper = {merge->schema, head->start, NULL};
            struct cursor inner = {head->fields.at, end, head->fields.failed};
            read_field(&skipper, &fields[index], &inner, 1);
            head->fields.at = inner.at;
            head->fields.failed = inner.failed;
        }
    }
    return !head->fields.failed && head->fields.at == end;
}

enum merge_status merge_next(struct merge *merge, struct correlate_event *event,
                             struct correlate_request *request) {
    if (!LIKELY(merge->is_sorted)) {
        if (merge->has_no_memory) {
            return MERGE_NO_MEMORY;
        }
        if (merge->count > 1) {
            qsort(merge->runs, merge->count, sizeof *merge->runs, compare_runs);
        }
        merge->is_sorted = true;
    }
    for (;;) {
        if (merge->waiting < merge->count &&
            (merge->active == 0 || is_before(&merge->runs[merge->waiting], &merge->runs[0]))) {
            struct window *window = &merge->windows[merge->runs[merge->waiting].window];
            if (window->bytes == NULL) {
                window->bytes = malloc(window->size);
                *request = (struct correlate_request){window->offset, window->size, window->bytes};
                return window->bytes == NULL ? MERGE_NO_MEMORY : MERGE_NEEDS_BYTES;
            }
            begin_next_run(merge);
        }
        if (merge->active == 0) {
            return MERGE_END;
        }
        struct head head;
        bool is_there = read_next(merge, &merge->runs[0], &head);
        bool is_sound = is_there && head.layout != NULL && decode_event(merge, &head, event);
        advance_first_run(merge, is_there ? head.size : 0);
        if (is_sound) {
            return MERGE_EVENT;
        }
    }
}

void merge_clear(struct merge *merge) {
    for (size_t index = 0; index < merge->window_count; index++) {
        free(merge->windows[index].bytes);
    }
    free(merge->windows);
    free(merge->runs);
    *merge = (struct merge){0};
}
