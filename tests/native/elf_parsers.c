// Runs one parser of elf/ on each line of the input, and prints what it gives.
#include "elf/demangle.h"
#include "elf/expression.h"
#include "elf/frame_rules.h"
#include "elf/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_register(void *context, uint64_t number, uintptr_t *value) {
    (void)context;
    *value = number * 1000;
    return number <= 16;
}

static bool read_word(void *context, uintptr_t address, uintptr_t *value) {
    (void)context;
    *value = address + 1;
    return address != 0;
}

static void print_expression(const char *hex) {
    uint8_t code[256];
    size_t size = 0;
    for (; sscanf(hex + size * 2, "%2hhx", &code[size]) == 1; size++) {
    }
    const struct expression_frame frame = {read_register, read_word, NULL};
    uintptr_t result = 0;
    if (expression_evaluate(cursor_over(code, size), &frame, NULL, &result)) {
        printf("%ld\n", (long)result);
    } else {
        puts("refused");
    }
}

// In readelf's notation.
static void print_rule(const struct rule *rule) {
    static const char *const formats[] = {"u", "u", "c%+d", "v%+d", "%+d@%d", "exp", "vexp"};
    printf(formats[rule->kind], rule->offset, rule->register_number);
    putchar(' ');
}

static void print_rules(const struct link_map *map, uintptr_t address) {
    struct loaded_library library;
    struct frame_description description;
    struct frame_rules rules;
    if (loaded_find((uintptr_t)map->l_ld, &library)) {
        struct eh_frame section = layout_eh_frame(&library.layout);
        if (eh_frame_find(&section, map->l_addr + address, &description) &&
            frame_rules_at(&description, map->l_addr + address, &rules)) {
            print_rule(&rules.cfa);
            print_rule(&rules.fp);
            print_rule(&rules.return_address);
        }
    }
    putchar('\n');
}

int main(int count, char **arguments) {
    struct link_map *map = NULL;
    if (count > 2 && dlinfo(dlopen(arguments[2], RTLD_LAZY | RTLD_GLOBAL), RTLD_DI_LINKMAP, &map)) {
        return 1;
    }
    loaded_refresh();
    demangle_discover();
    char line[4096];
    char name[4096];
    while (scanf("%4095s", line) == 1) {
        if (strcmp(arguments[1], "expression") == 0) {
            print_expression(line);
        } else if (strcmp(arguments[1], "rules") == 0) {
            print_rules(map, strtoul(line, NULL, 16));
        } else {
            puts(demangle(line, name, sizeof name) ? name : line);
        }
    }
    return 0;
}
