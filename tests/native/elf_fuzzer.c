// Feeds one input to every parser of elf/, as a library's file and as its loaded image.
#include "base/memory.h"
#include "elf/expression.h"
#include "elf/frame_rules.h"
#include "elf/short_name.h"
#include "elf/symbol_index.h"

#include <stdlib.h>

static bool any_register(void *context, uint64_t number, uintptr_t *value) {
    (void)context;
    *value = number * 0x1234567;
    return number % 5 != 0;
}

static void evaluate(struct cursor code) {
    const struct expression_frame frame = {any_register, any_register, NULL};
    uintptr_t result = 1;
    expression_evaluate(code, &frame, &result, &result);
}

static void unwind_at(const struct eh_frame *section, uintptr_t pc) {
    struct frame_description description;
    struct frame_rules rules;
    if (!eh_frame_find(section, pc, &description)) {
        return;
    }
    if (pc < description.start || pc - description.start >= description.size) {
        abort();
    }
    if (frame_rules_at(&description, pc, &rules) && rules.cfa.kind == RULE_IS_EXPRESSION) {
        evaluate(cursor_over(rules.cfa.expression, rules.cfa.expression_size));
    }
}

static void name_functions(const struct image *image, const struct symbol_table *table) {
    struct symbol_index index;
    if (!symbol_index_build(&index, image, table, 1000)) {
        return;
    }
    for (size_t i = 0; i < index.count && i < 8; i++) {
        char name[300];
        uint32_t start = index.functions[i].start;
        size_t length = symbol_index_name(&index, image, start, start, name, sizeof name);
        if ((i > 0 && start < index.functions[i - 1].start) || (length && strlen(name) != length)) {
            abort();
        }
    }
    symbol_index_free(&index);
}

// The loader has mapped whatever PT_LOAD claims, so that alone is kept true.
static void parse_as_loaded(const uint8_t *data, size_t size) {
    size_t count = 0;
    const Elf64_Phdr *claimed = layout_headers_in(data, size, &count);
    Elf64_Phdr headers[17] = {{.p_type = PT_LOAD, .p_flags = PF_R, .p_filesz = size}};
    count = count < 16 ? count : 16;
    for (size_t i = 0; i < count; i++) {
        if (claimed[i].p_type != PT_LOAD) {
            headers[i + 1] = claimed[i];
            headers[i + 1].p_vaddr = claimed[i].p_offset;
        }
    }
    uintptr_t start = (uintptr_t)data;
    struct layout layout = {start, start + size, start, headers, count + 1};
    char build_id[BUILD_ID_TEXT_SIZE];
    layout_build_id(&layout, build_id);
    struct eh_frame section = layout_eh_frame(&layout);
    for (size_t offset = 0; offset < size; offset += 29) {
        unwind_at(&section, start + offset);
    }
    struct image image = image_in_memory(&layout);
    struct symbol_table table;
    if (symbol_table_of_memory(&layout, &table)) {
        name_functions(&image, &table);
    }
    if (symbol_table_of_file(&image, &table)) {
        name_functions(&image, &table);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *copy = malloc(size + 1);
    memcpy(copy, data, size);
    copy[size] = '\0';
    shorten_name(copy);
    free(copy);

    struct cursor all = cursor_over(data, size);
    evaluate(all);
    struct frame_description raw = {.common_program = cursor_take(&all, size / 4),
                                    .code_alignment = 1,
                                    .data_alignment = -8,
                                    .return_register = 16};
    raw.program = all;
    frame_rules_at(&raw, 1000, &(struct frame_rules){0});

    if (size >= HEAD_SIZE) {
        layout_hash_head(data, layout_build_id_offset(data));
    }
    parse_as_loaded(data, size);
    return 0;
}
