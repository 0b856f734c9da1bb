// The passes over the objects of a JVM's heap dump. Python reads the names and the classes.
#pragma once

#include "bounds.h"
#include "hprof_input.h"
#include "object_ids.h"

// cffi: begin
enum jfr_pass {
    JFR_PASS_COUNT,   // Numbers the objects, and finds the roots and the classes.
    JFR_PASS_LINK,    // Makes the graph, and finds the numbers that may be pointers.
    JFR_PASS_DESCRIBE // Says what each object is and by which field it is held; samples the live.
};

enum jfr_role {
    JFR_ROLE_REFERENCE,
    JFR_ROLE_REFERENT, // It is found with its object's number, and is no edge.
    JFR_ROLE_ADDRESS,
    JFR_ROLE_CAPACITY
};

struct jfr_java_field {
    uint32_t offset;
    uint32_t role;
};

struct jfr_java_class {
    uint64_t id;
    uint32_t first_field;
    uint32_t field_count;
    uint32_t record_size;
    uint32_t heap_size;
    // The class as an object. JFR_NO_NODE where it is a root, and so needs no edge.
    uint32_t node;
};

// In the first pass: a tag with the id of a root, and then its thread and frame; or with a class's
// offset. In the second: a field's index, or JFR_NO_NODE for an element of a long[], and its value.
// In the third: a sampled object's size.
struct jfr_find {
    uint32_t node;
    uint32_t what;
    uint64_t value;
};

struct jfr_hprof {
    struct jfr_input input;
    struct jfr_ids ids;
    struct jfr_list finds;
    // About how many bytes the objects take: all of them, and in the third pass the live ones.
    uint64_t bytes;

    // From the second pass on. The classes are sorted by id.
    const struct jfr_java_class *classes;
    size_t class_count;
    const struct jfr_java_field *fields;
    uint32_t array_classes[12]; // By the type of their elements.
    uint32_t array_header;
    uint32_t reference_size;
    struct jfr_bounds native;
    uint32_t *slots;
    struct jfr_list edges;

    // In the third, each slot gives way to the index of its object's class.
    const uint32_t *parents;
    uint32_t *held_by; // The index of the parent's field, plus one.
    uint32_t least_dead_mark;
    uint64_t sample_step;
    uint64_t next_sample;
    uint64_t small_bytes;
    uint64_t random;
    uint32_t class_cache[4096];
};

enum jfr_hprof_result {
    JFR_HPROF_OK,
    JFR_HPROF_DAMAGED,
    JFR_HPROF_NO_MEMORY
};

// Reads records until the input is at `pause` or beyond.
enum jfr_hprof_result jfr_hprof_read(struct jfr_hprof *dump, enum jfr_pass pass, uint64_t pause);
// cffi: end
