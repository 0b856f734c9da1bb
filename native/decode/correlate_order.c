// Gives a chunk's allocation events in time order, straight from its bytes.
#include "correlate_order.h"

#include <stdlib.h>

#include "correlate_table.h"
#include "values.h"

enum {
    LAST_STRUCTURAL_TYPE_ID = 1,
    LONGEST_HEAD = 3 * VARINT_MAX_BYTES
};

_Static_assert(CORRELATE_PADDING >= (CORRELATE_MAX_FIELDS + 3) * VARINT_MAX_BYTES,
               "every field of an event can be read before its size is checked");

struct correlate_run {
    int64_t ticks; // Of the next event.
    int32_t rank;  // Orders the kinds of event that share a stamp.
    uint32_t window;
    uint64_t next, end; // Offsets in the chunk.
};

// As cursor_varint, where nine bytes are known to be there. Most of the time goes here.
ALWAYS_INLINE uint64_t padded_varint(const uint8_t **at) {
    if (**at < 0x80) {
        return *(*at)++;
    }
    struct cursor cursor = {*at, *at + VARINT_MAX_BYTES, false};
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    uint64_t last_bytes = ~word & 0x8080808080808080;
    if (!LIKELY(last_bytes)) {
        *at = cursor.end;
        return cursor_varint(&cursor);
    }
    *at += (unsigned)__builtin_ctzll(last_bytes) / 8 + 1;
    return join_septets(word & (last_bytes ^ (last_bytes - 1)));
}

ALWAYS_INLINE const struct correlate_layout *find_layout(const struct correlate_order *order,
                                                         uint64_t type_id) {
    for (size_t index = 0; index < order->layout_count; index++) {
        if (order->layouts[index].type_id == type_id) {
            return &order->layouts[index];
        }
    }
    return NULL;
}

// Carried-over blocks were there before anything in the chunk happened. Mallocs and frees that
// share a stamp stay in the order of the file.
ALWAYS_INLINE void set_order(struct correlate_run *run, enum correlate_kind kind, uint64_t ticks) {
    static const int32_t ranks[] = {
        [CORRELATE_COLLECTION] = -1, [CORRELATE_INHERIT] = 1, [CORRELATE_PEAK] = 2};
    run->rank = ranks[kind];
    run->ticks = kind == CORRELATE_KEEP ? INT64_MIN : (int64_t)ticks;
}

ALWAYS_INLINE bool is_before(const struct correlate_run *left, const struct correlate_run *right) {
    if (LIKELY(left->ticks != right->ticks)) {
        return left->ticks < right->ticks;
    }
    return left->rank != right->rank ? left->rank < right->rank : left->next < right->next;
}

static int compare_runs(const void *left, const void *right) {
    return (int)is_before(right, left) - (int)is_before(left, right);
}

static void add_run(struct correlate_order *order, struct correlate_run run) {
    struct correlate_run *runs =
        array_reserve(order->runs, order->run_count, &order->run_capacity, sizeof *runs);
    if (runs == NULL) {
        order->has_no_memory = true;
        return;
    }
    order->runs = runs;
    runs[order->run_count++] = run;
}

static void add_window(struct correlate_order *order, size_t first_run) {
    struct correlate_window *windows = array_reserve(order->windows, order->window_count,
                                                     &order->window_capacity, sizeof *windows);
    if (windows == NULL) {
        order->has_no_memory = true;
        return;
    }
    uint64_t offset = order->runs[first_run].next;
    order->windows = windows;
    windows[order->window_count++] =
        (struct correlate_window){.offset = offset,
                                  .size = order->runs[order->run_count - 1].end - offset,
                                  .runs_left = order->run_count - first_run};
}

static bool is_sound(const struct jfr_schema *schema, const struct jfr_type *type,
                     const uint8_t *fields, const uint8_t *end) {
    struct cursor cursor = {fields, end, false};
    read_fields(&(struct value_reader){schema, fields, NULL}, type, &cursor, 0);
    return !cursor.failed && cursor.at == end;
}

struct head {
    uint64_t size, type_id, ticks;
    size_t length; // Of the size and the type.
};

// `ticks` is the first field, if there is one and it is a number.
ALWAYS_INLINE struct head read_head(const uint8_t *start, size_t available) {
    uint8_t padded[LONGEST_HEAD];
    if (!LIKELY(available >= LONGEST_HEAD)) {
        memset(padded, 0, sizeof padded);
        start = memcpy(padded, start, available);
    }
    const uint8_t *at = start;
    struct head head;
    head.size = padded_varint(&at);
    head.type_id = padded_varint(&at);
    head.length = (size_t)(at - start);
    head.ticks = padded_varint(&at);
    return head;
}

enum jfr_stop correlate_order_scan(struct correlate_order *order, struct jfr_walk *shared,
                                   struct jfr_tally *tallies) {
    struct jfr_walk walk = *shared;
    const struct jfr_schema *schema = order->schema;
    const uint64_t window_end = walk.window_offset + walk.window_size;
    const size_t first_run = order->run_count;
    enum jfr_stop stop = JFR_NEEDS_BYTES;
    struct correlate_run run = {0}, latest = {0}; // The open run, and its last event.
    struct head head;
    walk.needed = LONGEST_HEAD;
    for (; walk.position < window_end; walk.position += head.size) {
        const uint8_t *start = walk.window + (walk.position - walk.window_offset);
        const uint64_t available = window_end - walk.position;
        head = read_head(start, available);
        if (!LIKELY(head.length <= head.size && head.size <= available)) {
            if (head.length > available && window_end < walk.end) {
                break;
            }
            if (head.length > head.size || head.size > walk.end - walk.position) {
                stop = JFR_BAD_SIZE;
                break;
            }
            if (head.type_id > LAST_STRUCTURAL_TYPE_ID) {
                walk.needed = head.size;
                break;
            }
        }
        if (head.type_id <= LAST_STRUCTURAL_TYPE_ID) {
            continue;
        }
        const struct jfr_type *type = find_type(schema, head.type_id);
        const struct correlate_layout *layout = find_layout(order, head.type_id);
        if (!LIKELY(type && type->is_event &&
                    (layout || is_sound(schema, type, start + head.length, start + head.size)))) {
            walk.first_skipped = walk.skipped++ == 0 ? walk.position : walk.first_skipped;
            continue;
        }
        struct jfr_tally *tally = &tallies[type - schema->types];
        tally->begin = tally->count++ == 0 ? walk.position : tally->begin;
        tally->bytes += head.size;
        tally->end = walk.position + head.size;
        if (layout != NULL) {
            struct correlate_run event = {.window = (uint32_t)order->window_count,
                                          .next = walk.position};
            set_order(&event, layout->kind, head.ticks);
            if (!LIKELY(run.end != 0 && !is_before(&event, &latest))) {
                if (run.end != 0) {
                    add_run(order, run);
                }
                run = event;
            }
            run.end = walk.position + head.size;
            latest = event;
        }
    }
    if (run.end != 0) {
        add_run(order, run);
    }
    if (order->run_count > first_run) {
        add_window(order, first_run);
    }
    *shared = walk;
    return stop;
}

static void begin_next_run(struct correlate_order *order) {
    struct correlate_run *runs = order->runs;
    struct correlate_run run = runs[order->waiting++];
    size_t index = order->active++;
    for (; index > 0 && is_before(&run, &runs[(index - 1) / 2]); index = (index - 1) / 2) {
        runs[index] = runs[(index - 1) / 2];
    }
    runs[index] = run;
}

ALWAYS_INLINE void replace_first_run(struct correlate_order *order, struct correlate_run run) {
    struct correlate_run *runs = order->runs;
    size_t index = 0;
    for (size_t child = 1; child < order->active; child = 2 * index + 1) {
        child += child + 1 < order->active && is_before(&runs[child + 1], &runs[child]);
        if (!is_before(&runs[child], &run)) {
            break;
        }
        runs[index] = runs[child];
        index = child;
    }
    runs[index] = run;
}

// Where the first run has to give way to another.
ALWAYS_INLINE struct correlate_run next_turn(const struct correlate_order *order) {
    static const struct correlate_run never = {.ticks = INT64_MAX, .rank = INT32_MAX};
    const struct correlate_run *turn =
        order->waiting < order->run_count ? &order->runs[order->waiting] : &never;
    for (size_t child = 1; child <= 2 && child < order->active; child++) {
        turn = is_before(&order->runs[child], turn) ? &order->runs[child] : turn;
    }
    return *turn;
}

// Returns where the field ends, which is beyond `end` if it is malformed.
static const uint8_t *read_other_field(const struct jfr_schema *schema,
                                       const struct jfr_field *field, const uint8_t *at,
                                       const uint8_t *end, uint64_t *value) {
    if (at > end) {
        return at;
    }
    struct cursor cursor = {at, end, false};
    if (is_number(field)) {
        *value = read_number(field->kind, &cursor);
    } else {
        read_field(&(struct value_reader){schema, at, NULL}, field, &cursor, 1);
    }
    return cursor.failed ? end + 1 : cursor.at;
}

// Reads the fields after the ticks. Returns whether they end where the event does.
ALWAYS_INLINE bool read_fields_of(const struct jfr_schema *schema,
                                  const struct correlate_layout *layout, const uint8_t *at,
                                  const uint8_t *end, uint64_t *values) {
    const struct jfr_field *fields = layout->fields;
    for (size_t index = 1, count = layout->field_count; index < count; index++) {
        uint64_t *value = &values[layout->roles[index]];
        if (LIKELY(fields[index].kind <= JFR_LONG && !fields[index].array)) {
            *value = padded_varint(&at);
        } else {
            at = read_other_field(schema, &fields[index], at, end, value);
        }
    }
    return at == end;
}

// Takes events from the first run until it is another's turn. Returns where they end.
ALWAYS_INLINE struct correlate_event *take_from_first_run(struct correlate_order *order,
                                                          struct correlate_event *event,
                                                          const struct correlate_event *full) {
    struct correlate_run run = order->runs[0];
    const struct correlate_run turn = next_turn(order);
    struct correlate_window *window = &order->windows[run.window];
    while (run.next < run.end) {
        const uint8_t *start = window->bytes + (run.next - window->offset);
        const uint8_t *at = start;
        const uint64_t size = padded_varint(&at);
        const struct correlate_layout *layout = find_layout(order, padded_varint(&at));
        if (!LIKELY(size - 1 < run.end - run.next)) {
            break; // The file has changed since it was scanned.
        }
        if (LIKELY(layout != NULL)) {
            const uint64_t ticks = padded_varint(&at);
            set_order(&run, layout->kind, ticks);
            if (event == full || is_before(&turn, &run)) {
                replace_first_run(order, run);
                return event;
            }
            memset(event->values, 0, sizeof event->values);
            event->values[CORRELATE_TICKS] = ticks;
            event->kind = layout->kind;
            if (LIKELY(read_fields_of(order->schema, layout, at, start + size, event->values))) {
                event++;
            } else if (order->unsound_events++ == 0 || run.next < order->first_unsound) {
                order->first_unsound = run.next;
            }
        }
        run.next += size;
    }
    window->runs_left--;
    order->active--;
    replace_first_run(order, order->runs[order->active]);
    return event;
}

size_t order_take(struct correlate_order *order, struct correlate_event *events, size_t most) {
    if (!order->is_sorted && order->run_count > 1) {
        qsort(order->runs, order->run_count, sizeof *order->runs, compare_runs);
    }
    order->is_sorted = true;
    order->wanted = NULL;
    struct correlate_event *next = events;
    while (next < events + most && (order->active > 0 || order->waiting < order->run_count)) {
        if (order->waiting < order->run_count &&
            (order->active == 0 || is_before(&order->runs[order->waiting], &order->runs[0]))) {
            struct correlate_window *window = &order->windows[order->runs[order->waiting].window];
            if (window->bytes == NULL) {
                order->wanted = window;
                break;
            }
            begin_next_run(order);
        } else {
            next = take_from_first_run(order, next, events + most);
        }
    }
    return (size_t)(next - events);
}

void correlate_order_clear(struct correlate_order *order) {
    free(order->windows);
    free(order->runs);
    *order = (struct correlate_order){0};
}
