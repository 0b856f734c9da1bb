// Walks a window of events by their sizes, and counts, decodes or locates them.
#include "values.h"

enum {
    METADATA_TYPE_ID,
    CHECKPOINT_TYPE_ID,
    LONGEST_EVENT_HEAD = 2 * VARINT_MAX_BYTES
};

struct event {
    uint64_t offset;
    uint64_t size;
    uint64_t type_id;
    const uint8_t *start;
    // Reaches to the end of the window, so that whole words can be loaded. A decoded event is
    // sound only if this comes to rest exactly at its end.
    struct cursor fields;
};

enum outcome {
    DONE,
    MALFORMED,
    NO_ROOM
};

typedef bool wants_type(const void *context, size_t type_index);
typedef enum outcome visit_event(const struct value_reader *reader, void *context,
                                 const struct jfr_type *type, struct event *event);

// Reads the size and type of the event at `offset`, or says in `stop` why it cannot.
ALWAYS_INLINE bool read_head(struct jfr_walk *walk, uint64_t offset, struct event *event,
                             enum jfr_stop *stop) {
    uint64_t inside = offset - walk->window_offset;
    if (!LIKELY(inside < walk->window_size && offset < walk->end)) {
        walk->needed = LONGEST_EVENT_HEAD;
        *stop = JFR_NEEDS_BYTES;
        return false;
    }
    event->offset = offset;
    event->start = walk->window + inside;
    event->fields = (struct cursor){event->start, walk->window + walk->window_size, false};
    event->size = cursor_small_varint(&event->fields);
    event->type_id = cursor_small_varint(&event->fields);
    if (!LIKELY(!event->fields.failed)) {
        walk->needed = LONGEST_EVENT_HEAD;
        *stop =
            walk->window_offset + walk->window_size < walk->end ? JFR_NEEDS_BYTES : JFR_BAD_SIZE;
        return false;
    }
    *stop = JFR_BAD_SIZE;
    return event->size >= (uint64_t)(event->fields.at - event->start) &&
           event->size <= walk->end - offset;
}

ALWAYS_INLINE bool is_sound(const struct event *event) {
    return !event->fields.failed && event->fields.at == event->start + event->size;
}

// Inlined into each caller, so that `wants` and `visit` are inlined too.
ALWAYS_INLINE enum jfr_stop walk_events(const struct jfr_schema *schema, struct jfr_walk *shared,
                                        wants_type *wants, visit_event *visit, void *context) {
    struct jfr_walk walk = *shared; // a copy, which no store to a column can alias
    const struct value_reader checker = {schema, walk.window, NULL};
    struct event event;
    enum jfr_stop stop = JFR_NEEDS_BYTES;
    for (; read_head(&walk, walk.position, &event, &stop); walk.position += event.size) {
        if (event.type_id <= CHECKPOINT_TYPE_ID) {
            continue;
        }
        const struct jfr_type *type = find_type(schema, event.type_id);
        enum outcome outcome = MALFORMED;
        if (LIKELY(type && type->is_event)) {
            if (!wants(context, (size_t)(type - schema->types))) {
                continue;
            }
            if (!LIKELY(event.size <= (uint64_t)(event.fields.end - event.start))) {
                walk.needed = event.size;
                stop = JFR_NEEDS_BYTES;
                break;
            }
            outcome = visit(&checker, context, type, &event);
        }
        if (outcome == NO_ROOM) {
            stop = JFR_FULL;
            break;
        }
        if (outcome == MALFORMED && walk.skipped++ == 0) {
            walk.first_skipped = walk.position;
        }
    }
    *shared = walk;
    return stop;
}

// Reads a field that is no number. It is kept within the event, so that the work on a window
// stays in proportion to its size whatever lengths the event claims.
ALWAYS_INLINE void read_compound(const struct value_reader *reader, const struct jfr_field *field,
                                 struct event *event) {
    struct cursor inner = {event->fields.at, event->start + event->size, false};
    if (inner.at > inner.end) {
        cursor_fail(&event->fields);
        return;
    }
    read_field(reader, field, &inner, 1);
    event->fields.at = inner.at;
    event->fields.failed |= inner.failed;
}

// Decodes an event onto the reader's `tape`, into a row of `columns`, or nowhere.
ALWAYS_INLINE bool read_event(const struct value_reader *reader, const struct jfr_type *type,
                              struct event *event, struct jfr_tape *tape, int64_t *const *columns,
                              uint64_t row) {
    const struct jfr_field *fields = &reader->schema->fields[type->first_field];
    uint32_t field_count = type->field_count;
    if (!LIKELY(field_count < event->size)) {
        return false;
    }
    for (uint32_t i = 0; i < field_count; i++) {
        uint64_t value = (uint64_t)(event->fields.at - reader->origin);
        if (LIKELY(is_number(&fields[i]))) {
            value = read_number(fields[i].kind, &event->fields);
            tape_put(tape, value);
        } else {
            read_compound(reader, &fields[i], event);
        }
        if (columns) {
            columns[i][row] = (int64_t)value;
        }
    }
    return is_sound(event);
}

ALWAYS_INLINE bool wants_all(const void *context, size_t type_index) {
    (void)context;
    (void)type_index;
    return true;
}

ALWAYS_INLINE enum outcome tally_event(const struct value_reader *checker, void *tallies,
                                       const struct jfr_type *type, struct event *event) {
    if (!read_event(checker, type, event, NULL, NULL, 0)) {
        return MALFORMED;
    }
    struct jfr_tally *tally = (struct jfr_tally *)tallies + (type - checker->schema->types);
    if (tally->count++ == 0) {
        tally->begin = event->offset;
    }
    tally->bytes += event->size;
    tally->end = event->offset + event->size;
    return DONE;
}

enum jfr_stop jfr_count_events(const struct jfr_schema *schema, struct jfr_walk *walk,
                               struct jfr_tally *tallies) {
    return walk_events(schema, walk, wants_all, tally_event, tallies);
}

ALWAYS_INLINE bool wants_table(const void *tables, size_t type_index) {
    return ((const struct jfr_table *)tables)[type_index].columns != NULL;
}

ALWAYS_INLINE enum outcome append_row(const struct value_reader *checker, void *tables,
                                      const struct jfr_type *type, struct event *event) {
    struct jfr_table *table = (struct jfr_table *)tables + (type - checker->schema->types);
    uint64_t row = table->rows;
    if (row == table->capacity) {
        return NO_ROOM;
    }
    if (!read_event(checker, type, event, NULL, table->columns, row)) {
        return MALFORMED;
    }
    table->rows = row + 1;
    return DONE;
}

enum jfr_stop jfr_decode_columns(const struct jfr_schema *schema, struct jfr_walk *walk,
                                 struct jfr_table *tables) {
    return walk_events(schema, walk, wants_table, append_row, tables);
}

struct selection {
    const bool *wanted;
    struct jfr_tape *tape;
    uint64_t last_length;
};

ALWAYS_INLINE bool wants_selected(const void *selection, size_t type_index) {
    return ((const struct selection *)selection)->wanted[type_index];
}

ALWAYS_INLINE enum outcome append_event(const struct value_reader *checker, void *context,
                                        const struct jfr_type *type, struct event *event) {
    struct selection *selection = context;
    struct jfr_tape *tape = selection->tape;
    const struct value_reader reader = {checker->schema, checker->origin, tape};
    uint64_t mark = tape->count;
    tape_put(tape, (uint64_t)(type - reader.schema->types));
    bool sound = read_event(&reader, type, event, tape, NULL, 0);
    if (sound && tape->count <= tape->capacity) {
        return DONE;
    }
    selection->last_length = tape->count - mark;
    tape->count = mark;
    return sound ? NO_ROOM : MALFORMED;
}

enum jfr_stop jfr_decode_events(const struct jfr_schema *schema, struct jfr_walk *walk,
                                const bool *wanted, struct jfr_tape *tape) {
    struct selection selection = {wanted, tape, 0};
    enum jfr_stop stop = walk_events(schema, walk, wants_selected, append_event, &selection);
    if (stop == JFR_FULL) {
        walk->needed = selection.last_length;
    }
    return stop;
}

struct runs {
    const struct jfr_choice *choices;
    struct jfr_tape *tape;
};

ALWAYS_INLINE bool wants_chosen(const void *runs, size_t type_index) {
    const struct jfr_choice *choices = ((const struct runs *)runs)->choices;
    return choices == NULL || choices[type_index].is_wanted;
}

// Of a sound event.
static bool is_in_range(const struct value_reader *checker, const struct jfr_type *type,
                        const struct jfr_choice *choice, struct cursor cursor) {
    const struct jfr_field *fields = &checker->schema->fields[type->first_field];
    for (uint32_t i = 0; i + 1 < choice->time_field; i++) {
        read_field(checker, &fields[i], &cursor, 1);
    }
    int64_t time = (int64_t)read_number(fields[choice->time_field - 1].kind, &cursor);
    return time >= choice->first && time <= choice->last;
}

ALWAYS_INLINE enum outcome extend_run(const struct value_reader *checker, void *context,
                                      const struct jfr_type *type, struct event *event) {
    const struct runs *runs = context;
    struct jfr_tape *tape = runs->tape;
    const struct cursor fields = event->fields;
    if (tape->count + 2 > tape->capacity) {
        return NO_ROOM;
    }
    if (!read_event(checker, type, event, NULL, NULL, 0)) {
        return MALFORMED;
    }
    const struct jfr_choice *choice =
        runs->choices != NULL ? &runs->choices[type - checker->schema->types] : NULL;
    if (choice != NULL && choice->time_field > 0 && !is_in_range(checker, type, choice, fields)) {
        return DONE;
    }
    if (tape->count > 0 && tape->values[tape->count - 1] == (int64_t)event->offset) {
        tape->count--;
    } else {
        tape_put(tape, event->offset);
    }
    tape_put(tape, event->offset + event->size);
    return DONE;
}

enum jfr_stop jfr_find_runs(const struct jfr_schema *schema, struct jfr_walk *walk,
                            const struct jfr_choice *choices, struct jfr_tape *tape) {
    return walk_events(schema, walk, wants_chosen, extend_run, &(struct runs){choices, tape});
}

enum jfr_stop jfr_find_landmarks(struct jfr_walk *walk, struct jfr_tape *tape) {
    struct event event;
    enum jfr_stop stop = JFR_NEEDS_BYTES;
    for (; read_head(walk, walk->position, &event, &stop); walk->position += event.size) {
        if (event.type_id <= CHECKPOINT_TYPE_ID) {
            if (tape->count + 2 > tape->capacity) {
                return JFR_FULL;
            }
            tape_put(tape, event.type_id);
            tape_put(tape, event.offset);
        }
    }
    return stop;
}
