// Reads a class file, and writes it anew with more constants and other code. Not for a hook.
#pragma once

#include "bytecode/reader.h"

struct class_file {
    struct reader whole, fields, methods;
    uint16_t constant_count, this_class;
    size_t constants_size;
    struct buffer places; // Of each constant.
    struct buffer added;
    uint16_t added_count;
};

struct class_field {
    uint16_t name, descriptor; // Both 0 if there is no such field.
    char type;                 // The descriptor's first letter.
};

struct class_method {
    bool is_static;
    uint16_t name, descriptor;
    struct reader code; // The whole attribute's content.
};

// Close it whatever the answer.
bool class_open(struct class_file *file, const uint8_t *bytes, size_t size);
void class_close(struct class_file *file);

// Empty for a constant that is no text.
struct reader class_text(const struct class_file *file, uint16_t constant);
bool class_text_begins(const struct class_file *file, uint16_t constant, const char *start);
bool class_text_is(const struct class_file *file, uint16_t constant, const char *text);

// One that the class itself declares for its instances.
struct class_field class_field_named(const struct class_file *file, const char *name);
bool class_constant_is_field(const struct class_file *file, uint16_t constant,
                             struct class_field field);

// Each gives the index of a new constant.
uint16_t class_add_field(struct class_file *file, struct class_field field);
uint16_t class_add_method(struct class_file *file, const char *owner, const char *name,
                          const char *descriptor);

// Writes the content of a method's new Code attribute. False gives up on the class.
typedef bool code_writer(struct buffer *out, const struct class_method *method, void *context);
bool class_write(struct buffer *out, const struct class_file *file, code_writer *write_code,
                 void *context);
