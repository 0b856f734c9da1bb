// The reader's inner loops: walk a chunk's events and decode them as its metadata describes.
//
// Any thread may call these; they keep no state and allocate nothing. The bytes are untrusted.
// The schema and the output buffers come from jfr/read/decoder.py, and are trusted.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cffi: begin
enum jfr_kind {
    JFR_KEY, // into a constant pool
    JFR_LONG,
    JFR_INT,
    JFR_SHORT,
    JFR_CHAR,
    JFR_BYTE,
    JFR_BOOLEAN,
    JFR_FLOAT,
    JFR_DOUBLE,
    JFR_STRING,
    JFR_STRUCT
};

enum {
    JFR_MAX_NESTING = 32,
    JFR_DIRECT_IDS = 1024
};

struct jfr_field {
    uint32_t type; // index in `types`, for a struct
    uint8_t kind;
    bool array;
};

struct jfr_type {
    uint64_t id;
    uint32_t first_field;
    uint32_t field_count; // a primitive has one field, of its own kind
    bool is_event;
};

struct jfr_schema {
    const struct jfr_type *types; // sorted by id
    const struct jfr_field *fields;
    uint32_t type_count;
    uint32_t direct[JFR_DIRECT_IDS]; // for small ids: the index in `types` plus one, or 0
};

// Why a walk over events returned.
enum jfr_stop {
    JFR_NEEDS_BYTES, // the window holds no further whole event
    JFR_FULL,        // the output has no room for the event at `position`
    JFR_BAD_SIZE     // the event at `position` is too short, or ends beyond `end`
};

// A walk over the events in a window of a chunk. Offsets count from the chunk's start.
struct jfr_walk {
    const uint8_t *window;
    uint64_t window_offset;
    uint64_t window_size;
    uint64_t position; // of the next event; may come to lie beyond the window
    uint64_t end;
    uint64_t needed;  // after JFR_NEEDS_BYTES: the least that the next window must hold
    uint64_t skipped; // events that were passed over because they contradict the metadata
    uint64_t first_skipped;
};

// Decoded values in the order of the file. An array is its length and its elements. A float is
// the bits of a double. A string is its encoding, and then a key, or a length and the chars, or
// a length and the offset of the bytes. `count` goes on past `capacity`, to tell what is needed.
struct jfr_tape {
    int64_t *values;
    uint64_t capacity;
    uint64_t count;
};

struct jfr_tally {
    uint64_t count;
    uint64_t bytes;
    uint64_t begin; // all events of the type lie in [begin, end)
    uint64_t end;
};

// The columns of one event type. A string, struct or array is given by its offset in the window.
struct jfr_table {
    int64_t **columns; // for each field, or NULL for a type that is not wanted
    uint64_t capacity;
    uint64_t rows;
};

// Checks every event. `tallies` has an element for each type.
enum jfr_stop jfr_count_events(const struct jfr_schema *schema, struct jfr_walk *walk,
                               struct jfr_tally *tallies);

// `tables` has an element for each type.
enum jfr_stop jfr_decode_columns(const struct jfr_schema *schema, struct jfr_walk *walk,
                                 struct jfr_table *tables);

// Appends each event of a wanted type, as its type's index and its fields. After JFR_FULL,
// `walk->needed` is the number of values in the event that did not fit.
enum jfr_stop jfr_decode_events(const struct jfr_schema *schema, struct jfr_walk *walk,
                                const bool *wanted, struct jfr_tape *tape);

// Which events of one type are wanted.
struct jfr_choice {
    bool is_wanted;
    uint32_t time_field; // One more than the index of a field that must lie in the range; or 0.
    int64_t first, last;
};

// Appends the begin and the end of each run of sound events, without metadata and checkpoints.
// `choices` has an element for each type, or is NULL for all events.
enum jfr_stop jfr_find_runs(const struct jfr_schema *schema, struct jfr_walk *walk,
                            const struct jfr_choice *choices, struct jfr_tape *tape);

// Appends the type id and the offset of each metadata event and checkpoint. Needs no schema.
enum jfr_stop jfr_find_landmarks(struct jfr_walk *walk, struct jfr_tape *tape);

// Appends the value that starts at `offset`. False if it is malformed.
bool jfr_decode_value(const struct jfr_schema *schema, const struct jfr_field *field,
                      const uint8_t *bytes, uint64_t size, uint64_t offset, struct jfr_tape *tape);

// Appends each pool of a whole checkpoint event: its type's index, its count, and then the key,
// begin and end of each value. False if the checkpoint is malformed.
bool jfr_index_pools(const struct jfr_schema *schema, const uint8_t *bytes, uint64_t size,
                     struct jfr_tape *tape);
// cffi: end
