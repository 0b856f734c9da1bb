#include "bytecode/class_file.h"

#include <string.h>

#define MAGIC 0xCAFEBABE

enum {
    TAG_TEXT = 1,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_CLASS = 7,
    TAG_FIELD = 9,
    TAG_METHOD = 10,
    TAG_NAME_AND_TYPE = 12,
    ACCESS_STATIC = 8,
    VERSIONS_END = 8,
    CONSTANTS_START = 10,
};

// By tag. 0 for a tag that is unknown.
static const uint8_t constant_sizes[] = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4,
                                         4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

static void read_constants(struct class_file *file, struct reader *in) {
    for (unsigned i = 0; i < file->constant_count && !in->failed; i++) {
        const uint8_t *place = i > 0 ? in->at : NULL;
        buffer_bytes(&file->places, (const void *)&place, sizeof place);
        if (i == 0) {
            continue;
        }
        uint32_t tag = read_number(in, 1);
        size_t size = tag < sizeof constant_sizes ? constant_sizes[tag] : 0;
        in->failed |= size == 0 && tag != TAG_TEXT;
        read_part(in, tag == TAG_TEXT ? read_number(in, 2) : size);
        if (tag == TAG_LONG || tag == TAG_DOUBLE) { // They take two indexes.
            place = NULL;
            buffer_bytes(&file->places, (const void *)&place, sizeof place);
            i++;
        }
    }
}

static void skip_attributes(struct reader *in) {
    for (uint32_t left = read_number(in, 2); left > 0; left--) {
        read_number(in, 2);
        read_part(in, read_number(in, 4));
    }
}

bool class_open(struct class_file *file, const uint8_t *bytes, size_t size) {
    *file = (struct class_file){.whole = {bytes, bytes + size, false}};
    struct reader in = file->whole;
    bool is_class = read_number(&in, 4) == MAGIC;
    read_number(&in, 4);
    file->constant_count = (uint16_t)read_number(&in, 2);
    const uint8_t *constants = in.at;
    read_constants(file, &in);
    file->constants_size = (size_t)(in.at - constants);
    read_number(&in, 2);
    file->this_class = (uint16_t)read_number(&in, 2);
    read_number(&in, 2);
    read_part(&in, 2 * (size_t)read_number(&in, 2));
    file->fields = in;
    for (uint32_t left = read_number(&in, 2); left > 0; left--) {
        read_part(&in, 6);
        skip_attributes(&in);
    }
    file->methods = in;
    return is_class && !in.failed && !file->places.overflowed;
}

void class_close(struct class_file *file) {
    buffer_free(&file->places);
    buffer_free(&file->added);
}

// What follows the tag, or nothing if the constant has another.
static struct reader constant_at(const struct class_file *file, uint32_t constant, uint8_t tag) {
    const uint8_t *place = NULL;
    if (constant < file->constant_count) {
        memcpy((void *)&place, file->places.bytes + constant * sizeof place, sizeof place);
    }
    bool is_there = place != NULL && *place == tag;
    return (struct reader){is_there ? place + 1 : file->whole.end, file->whole.end, !is_there};
}

struct reader class_text(const struct class_file *file, uint16_t constant) {
    struct reader in = constant_at(file, constant, TAG_TEXT);
    return read_part(&in, read_number(&in, 2));
}

bool class_text_begins(const struct class_file *file, uint16_t constant, const char *start) {
    struct reader text = class_text(file, constant);
    return reader_left(&text) >= strlen(start) && memcmp(text.at, start, strlen(start)) == 0;
}

bool class_text_is(const struct class_file *file, uint16_t constant, const char *text) {
    struct reader found = class_text(file, constant);
    return reader_left(&found) == strlen(text) && class_text_begins(file, constant, text);
}

struct class_field class_field_named(const struct class_file *file, const char *name) {
    struct reader in = file->fields;
    for (uint32_t left = read_number(&in, 2); left > 0; left--) {
        bool is_static = read_number(&in, 2) & ACCESS_STATIC;
        struct class_field field = {.name = (uint16_t)read_number(&in, 2)};
        field.descriptor = (uint16_t)read_number(&in, 2);
        if (!is_static && class_text_is(file, field.name, name)) {
            struct reader descriptor = class_text(file, field.descriptor);
            field.type = (char)read_number(&descriptor, 1);
            return field;
        }
        skip_attributes(&in);
    }
    return (struct class_field){0};
}

// By content: a constant pool that a JVM has merged may hold the same text twice.
static bool same_text(const struct class_file *file, uint32_t first, uint32_t second) {
    struct reader one = class_text(file, (uint16_t)first);
    struct reader other = class_text(file, (uint16_t)second);
    return !one.failed && reader_left(&one) == reader_left(&other) &&
           memcmp(one.at, other.at, reader_left(&one)) == 0;
}

static uint32_t name_of_class(const struct class_file *file, uint32_t constant) {
    struct reader in = constant_at(file, constant, TAG_CLASS);
    return read_number(&in, 2);
}

bool class_constant_is_field(const struct class_file *file, uint16_t constant,
                             struct class_field field) {
    struct reader reference = constant_at(file, constant, TAG_FIELD);
    uint32_t owner = name_of_class(file, read_number(&reference, 2));
    struct reader member = constant_at(file, read_number(&reference, 2), TAG_NAME_AND_TYPE);
    return same_text(file, owner, name_of_class(file, file->this_class)) &&
           same_text(file, read_number(&member, 2), field.name);
}

static uint16_t begin_constant(struct class_file *file, uint8_t tag) {
    buffer_byte(&file->added, tag);
    return (uint16_t)(file->constant_count + file->added_count++);
}

static uint16_t add_text(struct class_file *file, const char *text) {
    uint16_t index = begin_constant(file, TAG_TEXT);
    write_number(&file->added, 2, strlen(text));
    buffer_bytes(&file->added, text, strlen(text));
    return index;
}

static uint16_t add_pair(struct class_file *file, uint8_t tag, uint16_t first, uint16_t second) {
    uint16_t index = begin_constant(file, tag);
    write_number(&file->added, 2, first);
    write_number(&file->added, 2, second);
    return index;
}

uint16_t class_add_field(struct class_file *file, struct class_field field) {
    uint16_t member = add_pair(file, TAG_NAME_AND_TYPE, field.name, field.descriptor);
    return add_pair(file, TAG_FIELD, file->this_class, member);
}

uint16_t class_add_method(struct class_file *file, const char *owner, const char *name,
                          const char *descriptor) {
    uint16_t owners_name = add_text(file, owner);
    uint16_t type = begin_constant(file, TAG_CLASS);
    write_number(&file->added, 2, owners_name);
    uint16_t methods_name = add_text(file, name);
    uint16_t member = add_pair(file, TAG_NAME_AND_TYPE, methods_name, add_text(file, descriptor));
    return add_pair(file, TAG_METHOD, type, member);
}

static bool write_method(struct buffer *out, const struct class_file *file, struct reader *in,
                         code_writer *write_code, void *context) {
    struct class_method method = {.is_static = copy_number(out, in, 2) & ACCESS_STATIC};
    method.name = (uint16_t)copy_number(out, in, 2);
    method.descriptor = (uint16_t)copy_number(out, in, 2);
    for (uint32_t left = copy_number(out, in, 2); left > 0; left--) {
        bool is_code = class_text_is(file, (uint16_t)copy_number(out, in, 2), "Code");
        size_t mark = out->size;
        method.code = read_part(in, copy_number(out, in, 4));
        if (!is_code) {
            write_rest(out, method.code);
        } else if (!write_code(out, &method, context)) {
            return false;
        }
        write_number_at(out, mark, 4, out->size - mark - 4);
    }
    return !in->failed;
}

bool class_write(struct buffer *out, const struct class_file *file, code_writer *write_code,
                 void *context) {
    const uint8_t *constants = file->whole.at + CONSTANTS_START;
    const uint8_t *rest = constants + file->constants_size;
    size_t constant_count = (size_t)file->constant_count + file->added_count;
    buffer_bytes(out, file->whole.at, VERSIONS_END);
    write_number(out, 2, constant_count);
    buffer_bytes(out, constants, file->constants_size);
    buffer_bytes(out, file->added.bytes, file->added.size);
    buffer_bytes(out, rest, (size_t)(file->methods.at - rest));
    struct reader in = file->methods;
    for (uint32_t left = copy_number(out, &in, 2); left > 0; left--) {
        if (!write_method(out, file, &in, write_code, context)) {
            return false;
        }
    }
    write_rest(out, in);
    return constant_count <= UINT16_MAX && !in.failed && !out->overflowed &&
           !file->added.overflowed;
}
