#include "hprof.h"

#include "graph.h"

enum {
    ID = 8,
    SERIAL = 4,
    OBJECT_ALIGNMENT = 8,
    USUAL_HEADER = 16,
    TYPE_OBJECT = 2,
    TYPE_LONG = 11,
    CLASS_CACHE_BITS = 12,
};

enum tag {
    ROOT_JNI_GLOBAL = 1,
    ROOT_JNI_LOCAL,
    ROOT_JAVA_FRAME,
    ROOT_NATIVE_STACK,
    ROOT_STICKY_CLASS,
    ROOT_THREAD_BLOCK,
    ROOT_MONITOR,
    ROOT_THREAD,
    CLASS = 0x20,
    INSTANCE,
    OBJECT_ARRAY,
    PRIMITIVE_ARRAY,
    ROOT_UNKNOWN = 0xFF,
};

struct reading {
    struct jfr_hprof *dump;
    struct jfr_input *input;
    enum jfr_pass pass;
    bool lacks_memory;
    uint32_t node;
    size_t first_edge;
};

static size_t type_size(struct reading *reading, uint64_t type) {
    static const uint8_t sizes[] = {0, 0, ID, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    size_t size = type < sizeof sizes ? sizes[type] : 0;
    reading->input->failed |= size == 0;
    return size;
}

static void add_find(struct reading *reading, uint32_t node, uint32_t what, uint64_t value) {
    struct jfr_find *find = list_add(&reading->dump->finds, sizeof *find);
    if (find != NULL) {
        *find = (struct jfr_find){node, what, value};
    }
    reading->lacks_memory |= find == NULL;
}

static void add_edge(struct reading *reading, uint32_t child) {
    struct jfr_list *edges = &reading->dump->edges;
    if (child != JFR_NO_NODE) {
        reading->lacks_memory |= edges->count + 1 >= JFR_NO_EDGES || !list_add_32(edges, child);
    }
}

// JFR_NO_NODE for none: a dead object's class may have been unloaded.
static uint32_t class_index(struct jfr_hprof *dump, uint64_t id) {
    uint32_t *cached =
        &dump->class_cache[id * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CLASS_CACHE_BITS)];
    if (dump->classes[*cached].id != id) {
        size_t low = 0;
        for (size_t left = dump->class_count; left > 1; left -= left / 2) {
            low += dump->classes[low + left / 2].id <= id ? left / 2 : 0;
        }
        *cached = (uint32_t)low;
    }
    return dump->classes[*cached].id == id ? *cached : JFR_NO_NODE;
}

static void begin_object(struct reading *reading) {
    uint64_t id = input_number(reading->input, ID);
    input_skip(reading->input, SERIAL);
    if (reading->pass == JFR_PASS_COUNT) {
        reading->input->failed |= id == 0;
        reading->lacks_memory |= !ids_add(&reading->dump->ids, id);
    } else {
        reading->node = jfr_ids_find(&reading->dump->ids, id);
        reading->input->failed |= reading->node == JFR_NO_NODE;
        reading->first_edge = reading->dump->edges.count;
    }
}

static void take_reference(struct reading *reading, uint64_t id, uint32_t held_by) {
    struct jfr_hprof *dump = reading->dump;
    uint32_t child = jfr_ids_find(&dump->ids, id);
    if (reading->pass == JFR_PASS_LINK) {
        add_edge(reading, child);
    } else if (child != JFR_NO_NODE && dump->parents[child] == reading->node &&
               dump->held_by[child] == 0) {
        dump->held_by[child] = held_by;
    }
}

// Large objects are all taken. Of the others, one byte in each step is, at random.
static void sample(struct reading *reading, uint64_t size) {
    struct jfr_hprof *dump = reading->dump;
    dump->bytes += size;
    if (size >= dump->sample_step) {
        add_find(reading, reading->node, 0, size);
        return;
    }
    for (dump->small_bytes += size; dump->next_sample < dump->small_bytes;) {
        add_find(reading, reading->node, 0, size);
        dump->random = dump->random * UINT64_C(6364136223846793005) + 1;
        dump->next_sample = (dump->next_sample / dump->sample_step + 1) * dump->sample_step +
                            (dump->random >> 16) % dump->sample_step;
    }
}

static void end_object(struct reading *reading, uint32_t class, uint64_t size) {
    struct jfr_hprof *dump = reading->dump;
    uint32_t node = reading->node;
    if (reading->input->failed) {
        return;
    }
    if (reading->pass == JFR_PASS_DESCRIBE) {
        if (dump->parents[node] != JFR_NO_NODE && dump->slots[node] < dump->least_dead_mark) {
            sample(reading, (size + OBJECT_ALIGNMENT - 1) & -(uint64_t)OBJECT_ALIGNMENT);
        }
        dump->slots[node] = class;
        return;
    }
    add_edge(reading, class != JFR_NO_NODE ? dump->classes[class].node : JFR_NO_NODE);
    if (dump->edges.count > reading->first_edge) {
        ((uint32_t *)dump->edges.items)[dump->edges.count - 1] |= JFR_LAST_EDGE;
        dump->slots[node] = (uint32_t)reading->first_edge;
    }
}

static void take_field(struct reading *reading, uint32_t index, const uint8_t *values) {
    struct jfr_hprof *dump = reading->dump;
    struct jfr_java_field field = dump->fields[index];
    const uint8_t *at = values + field.offset;
    if (field.role == JFR_ROLE_REFERENCE) {
        take_reference(reading, big_endian(at, ID), index + 1);
    } else if (reading->pass != JFR_PASS_LINK) {
        return;
    } else if (field.role == JFR_ROLE_REFERENT) {
        add_find(reading, reading->node, index, jfr_ids_find(&dump->ids, big_endian(at, ID)));
    } else if (field.role == JFR_ROLE_CAPACITY) {
        add_find(reading, reading->node, index, big_endian(at, sizeof(int32_t)));
    } else if (bounds_hold(dump->native, big_endian(at, ID))) {
        add_find(reading, reading->node, index, big_endian(at, ID));
    }
}

static void read_instance(struct reading *reading) {
    struct jfr_hprof *dump = reading->dump;
    struct jfr_input *input = reading->input;
    begin_object(reading);
    uint64_t class_id = input_number(input, ID);
    size_t size = input_number(input, sizeof(uint32_t));
    const uint8_t *values = input_take(input, size);
    if (reading->pass == JFR_PASS_COUNT || values == NULL) {
        dump->bytes += USUAL_HEADER + size;
        return;
    }
    uint32_t index = class_index(dump, class_id);
    struct jfr_java_class class =
        index != JFR_NO_NODE ? dump->classes[index] : (struct jfr_java_class){0};
    input->failed |= index != JFR_NO_NODE && class.record_size != size;
    for (uint32_t i = 0; i < class.field_count && !input->failed; i++) {
        take_field(reading, class.first_field + i, values);
    }
    end_object(reading, index, class.heap_size);
}

static void read_array(struct reading *reading, bool of_objects) {
    struct jfr_hprof *dump = reading->dump;
    struct jfr_input *input = reading->input;
    begin_object(reading);
    uint64_t length = input_number(input, sizeof(uint32_t));
    uint64_t class_id = of_objects ? input_number(input, ID) : 0;
    uint64_t type = of_objects ? TYPE_OBJECT : input_number(input, 1);
    uint64_t size = type_size(reading, type);
    if (reading->pass == JFR_PASS_LINK && (of_objects || type == TYPE_LONG)) {
        for (uint64_t i = 0; i < length && !input->failed; i++) {
            uint64_t value = input_number(input, ID);
            if (of_objects) {
                take_reference(reading, value, 0);
            } else if (bounds_hold(dump->native, value)) {
                add_find(reading, reading->node, JFR_NO_NODE, value);
            }
        }
    } else {
        input_skip(input, length * size);
    }
    if (reading->pass == JFR_PASS_COUNT || input->failed) {
        dump->bytes += USUAL_HEADER + length * size;
        return;
    }
    end_object(reading, of_objects ? class_index(dump, class_id) : dump->array_classes[type],
               dump->array_header + length * (of_objects ? dump->reference_size : size));
}

static void skip_values(struct reading *reading, size_t size_of_name) {
    struct jfr_input *input = reading->input;
    for (uint64_t left = input_number(input, sizeof(uint16_t)); left > 0; left--) {
        input_skip(input, size_of_name);
        input_skip(input, type_size(reading, input_number(input, 1)));
    }
}

static void read_class(struct reading *reading) {
    struct jfr_input *input = reading->input;
    uint64_t start = input->at;
    begin_object(reading);
    input_skip(input, 6 * ID + sizeof(uint32_t));
    skip_values(reading, sizeof(uint16_t)); // The constant pool.
    skip_values(reading, ID);
    input_skip(input, input_number(input, sizeof(uint16_t)) * (ID + 1));
    if (reading->pass == JFR_PASS_COUNT) {
        add_find(reading, (uint32_t)(input->at - start), CLASS, start);
    }
}

static void read_root(struct reading *reading, enum tag tag, size_t size_of_rest) {
    uint64_t id = input_number(reading->input, ID);
    uint64_t rest = size_of_rest > 0 ? input_number(reading->input, size_of_rest) : 0;
    if (reading->pass == JFR_PASS_COUNT) {
        add_find(reading, 0, tag, id);
        add_find(reading, 0, 0, rest);
    }
}

static void read_record(struct reading *reading) {
    enum tag tag = (enum tag)input_number(reading->input, 1);
    switch (tag) {
    case INSTANCE:
        read_instance(reading);
        break;
    case OBJECT_ARRAY:
    case PRIMITIVE_ARRAY:
        read_array(reading, tag == OBJECT_ARRAY);
        break;
    case CLASS:
        read_class(reading);
        break;
    case ROOT_UNKNOWN:
    case ROOT_STICKY_CLASS:
    case ROOT_MONITOR:
        read_root(reading, tag, 0);
        break;
    case ROOT_NATIVE_STACK:
    case ROOT_THREAD_BLOCK:
        read_root(reading, tag, SERIAL);
        break;
    case ROOT_JNI_GLOBAL:
    case ROOT_JNI_LOCAL:
    case ROOT_JAVA_FRAME:
    case ROOT_THREAD:
        read_root(reading, tag, ID);
        break;
    default:
        reading->input->failed = true;
    }
}

enum jfr_hprof_result jfr_hprof_read(struct jfr_hprof *dump, enum jfr_pass pass, uint64_t pause) {
    struct reading reading = {.dump = dump, .input = &dump->input, .pass = pass};
    while (dump->input.at < pause && !dump->input.failed && !reading.lacks_memory) {
        read_record(&reading);
    }
    if (reading.lacks_memory) {
        return JFR_HPROF_NO_MEMORY;
    }
    return dump->input.failed ? JFR_HPROF_DAMAGED : JFR_HPROF_OK;
}
