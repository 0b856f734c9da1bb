// libFuzzer target for native/decode. The input chooses the types, and then is their events.
//
// Besides what the sanitizers see, it checks that the four walks agree with one another,
// whatever the size of their windows and of their output.
#include <stdlib.h>
#include <string.h>

#include "decode.h"

enum {
    TYPES = 6,
    FIELDS = 5,
    SCHEMA_BYTES = TYPES * (1 + FIELDS) + 2,
    ROWS = 3,
    LARGE_ID = 5000
};

#define CHECK(condition) ((condition) ? (void)0 : abort())

enum pass {
    COUNT,
    COLUMNS,
    EVENTS,
    RUNS,
    LANDMARKS
};

struct result {
    uint64_t events;
    uint64_t bytes;
    uint64_t skipped;
    uint64_t position;
};

static struct jfr_type types[TYPES];
static struct jfr_field fields[TYPES * FIELDS];
static struct jfr_schema schema = {.types = types, .fields = fields, .type_count = TYPES};

static void choose_types(const uint8_t *choice) {
    for (uint32_t i = 0; i < TYPES; i++) {
        uint64_t id = i < TYPES - 1 ? i + 2 : LARGE_ID;
        types[i] = (struct jfr_type){id, i * FIELDS, *choice % (FIELDS + 1), *choice < 0xc0};
        choice++;
        if (id < JFR_DIRECT_IDS) {
            schema.direct[id] = i + 1;
        }
        for (uint32_t j = 0; j < FIELDS; j++, choice++) {
            uint8_t kind = (*choice & 0xf) < JFR_STRUCT ? *choice & 0xf : JFR_STRUCT;
            fields[(i * FIELDS) + j] =
                (struct jfr_field){(*choice >> 5) % TYPES, kind, *choice & 16};
        }
    }
}

// Every buffer has exactly the promised size, so that ASan sees the first byte too many.
static struct jfr_tape new_tape(uint64_t capacity) {
    return (struct jfr_tape){malloc(capacity * sizeof(int64_t)), capacity, 0};
}

static enum jfr_stop decode_columns(struct jfr_walk *walk, struct result *result) {
    int64_t *columns[FIELDS];
    struct jfr_table tables[TYPES];
    for (int i = 0; i < FIELDS; i++) {
        columns[i] = malloc(ROWS * sizeof(int64_t));
    }
    for (int i = 0; i < TYPES; i++) {
        tables[i] = (struct jfr_table){columns, ROWS, 0};
    }
    enum jfr_stop stop = jfr_decode_columns(&schema, walk, tables);
    for (int i = 0; i < TYPES; i++) {
        result->events += tables[i].rows;
    }
    for (int i = 0; i < FIELDS; i++) {
        free(columns[i]);
    }
    return stop;
}

static enum jfr_stop step(enum pass pass, struct jfr_walk *walk, struct jfr_tape *tape,
                          struct result *result) {
    static const bool wanted[TYPES] = {true, true, true, true, true, true};
    struct jfr_tally tallies[TYPES] = {0};
    enum jfr_stop stop = JFR_BAD_SIZE;
    switch (pass) {
    case COUNT:
        stop = jfr_count_events(&schema, walk, tallies);
        for (int i = 0; i < TYPES; i++) {
            result->events += tallies[i].count;
            result->bytes += tallies[i].bytes;
        }
        return stop;
    case COLUMNS:
        return decode_columns(walk, result);
    case EVENTS:
        return jfr_decode_events(&schema, walk, wanted, tape);
    case RUNS:
        stop = jfr_find_runs(&schema, walk, NULL, tape);
        for (uint64_t i = 0; i < tape->count; i += 2) {
            result->bytes += (uint64_t)(tape->values[i + 1] - tape->values[i]);
        }
        return stop;
    default:
        return jfr_find_landmarks(walk, tape);
    }
}

static struct result walk_all(enum pass pass, const uint8_t *data, uint64_t size, uint64_t least) {
    struct result result = {0};
    struct jfr_walk walk = {.end = size};
    struct jfr_tape tape = new_tape(4);
    enum jfr_stop stop = JFR_NEEDS_BYTES;
    uint8_t *window = NULL;
    while (walk.position < size && stop != JFR_BAD_SIZE) {
        if (stop == JFR_NEEDS_BYTES) {
            uint64_t length = walk.needed > least ? walk.needed : least;
            walk.window_offset = walk.position;
            walk.window_size = length < size - walk.position ? length : size - walk.position;
            free(window);
            window = malloc(walk.window_size);
            walk.window = memcpy(window, data + walk.position, walk.window_size);
        } else if (pass == EVENTS && walk.needed > tape.capacity) {
            free(tape.values);
            tape = new_tape(walk.needed);
        }
        tape.count = 0;
        stop = step(pass, &walk, &tape, &result);
        CHECK(tape.count <= tape.capacity && walk.position <= size);
    }
    free(window);
    free(tape.values);
    result.skipped = walk.skipped;
    result.position = walk.position;
    return result;
}

static void decode_values(const uint8_t *data, uint64_t size, uint64_t capacity) {
    struct jfr_tape tape = new_tape(capacity);
    jfr_index_pools(&schema, data, size, &tape);
    for (int i = 0; i < FIELDS; i++) {
        tape.count = 0;
        if (jfr_decode_value(&schema, &fields[i], data, size, capacity % 4, &tape)) {
            CHECK(tape.count <= 2 * size);
        }
    }
    free(tape.values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < SCHEMA_BYTES) {
        return 0;
    }
    uint64_t window = data[0] + 1U;
    uint64_t capacity = data[1] + 1U;
    choose_types(data + 2);
    data += SCHEMA_BYTES;
    size -= SCHEMA_BYTES;

    struct result whole = walk_all(COUNT, data, size, size);
    for (enum pass pass = COUNT; pass <= LANDMARKS; pass++) {
        struct result other = walk_all(pass, data, size, window);
        CHECK(other.position == whole.position);
        CHECK(pass == LANDMARKS || other.skipped == whole.skipped);
        CHECK(pass > COLUMNS || other.events == whole.events);
        CHECK((pass != COUNT && pass != RUNS) || other.bytes == whole.bytes);
    }
    decode_values(data, size, capacity);
    return 0;
}
