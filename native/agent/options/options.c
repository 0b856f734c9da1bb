#include "options/options.h"

#include "base/clock.h"
#include "base/failure.h"
#include "base/function_list.h"
#include "options/borrowed.h"
#include "options/option_table.h"
#include "options/quantity.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_INTERVAL (512 << 10)
#define SMALLEST_ROTATION 1024
#define SHORTEST_ROTATION (100 * MILLISECOND)

static void set_defaults(struct options *options) {
    memset(options, 0, sizeof *options);
    options->interval = DEFAULT_INTERVAL;
    options->rate = 5000;
    options->max_size = UINT64_MAX;
    options->depth = 2048;
    options->flush_period = 500 * MILLISECOND;
    options->chunk_size = 32 << 20;
    options->memory_limit = 256 << 20;
    options->output_fd = -1;
}

static bool set_flag(bool *flag, const char *value) {
    *flag = value == NULL || strcmp(value, "true") == 0;
    return *flag || strcmp(value, "false") == 0;
}

static bool set_cstack(struct options *options, const char *value) {
    value = strcmp(value, "default") == 0 ? cstack_names[CSTACK_VM] : value;
    for (size_t i = 0; cstack_names[i] != NULL; i++) {
        if (strcmp(value, cstack_names[i]) == 0) {
            options->cstack = (enum cstack)i;
            return true;
        }
    }
    return false;
}

static bool set_text(char *field, size_t size, const char *value) {
    return *value != '\0' && (size_t)snprintf(field, size, "%s", value) < size;
}

static bool add_label(struct options *options, const char *value) {
    if (*value == ':' || strchr(value, ':') == NULL || options->label_count == LABEL_LIMIT) {
        return false;
    }
    return set_text(options->labels[options->label_count++], LABEL_SIZE, value);
}

// "10m" is a size, as everywhere else. Minutes are "10min".
static bool set_rotation(struct options *options, const char *value) {
    uint64_t amount;
    bool is_size = quantity_size(value, &amount);
    if (!is_size && !quantity_time(value, &amount)) {
        return false;
    }
    options->rotate_size = is_size ? amount : 0;
    options->rotate_period = is_size ? 0 : amount;
    return amount >= (is_size ? SMALLEST_ROTATION : SHORTEST_ROTATION);
}

// "0.5" is 0.5m without its unit. Rounded to 0 bytes, it would record every allocation.
static bool is_part_of_a_byte(const char *value) {
    uint64_t bytes;
    return quantity_size(value, &bytes) && bytes == 0 && strpbrk(value, "123456789") != NULL &&
           strpbrk(value, "kmgKMG") == NULL;
}

static bool set_interval(struct options *options, const struct option *option, const char *value) {
    options->has_interval = true;
    options->is_interval_auto = strcasecmp(value, "auto") == 0;
    if (options->is_interval_auto) {
        options->interval = 1;
        return true;
    }
    return !is_part_of_a_byte(value) && quantity_size(value, &options->interval) &&
           options->interval <= option->most;
}

static bool set_number(uint64_t *field, const struct option *option, const char *value) {
    bool (*read)(const char *, uint64_t *) = option->form == FORM_SIZE   ? quantity_size
                                             : option->form == FORM_TIME ? quantity_time
                                                                         : quantity_count;
    return read(value, field) && *field >= option->least && *field <= option->most;
}

static bool set_value(struct options *options, const struct option *option, const char *value) {
    void *field = (char *)options + option->offset;
    if (option->form == FORM_FLAG) {
        return set_flag(field, value);
    }
    if (option->form == FORM_IMPLIED) {
        return value == NULL;
    }
    if (value == NULL) {
        value = option->form == FORM_INTERVAL ? "0" : "";
    }
    switch (option->form) {
    case FORM_INTERVAL:
        return set_interval(options, option, value);
    case FORM_TEXT:
        return set_text(field, option->most, value);
    case FORM_CSTACK:
        return set_cstack(options, value);
    case FORM_LABEL:
        return add_label(options, value);
    case FORM_ROTATION:
        return set_rotation(options, value);
    case FORM_EVENT: // As in async-profiler, this stands for the bare word unless a size is given.
        options->interval = options->has_interval ? options->interval : 0;
        return strcmp(value, "nativemem") == 0;
    default:
        return set_number(field, option, value);
    }
}

static const struct option *option_named(const char *name, size_t length) {
    for (const struct option *option = option_table; option->name != NULL; option++) {
        if (option_is_named(option, name, length)) {
            return option;
        }
    }
    return borrowed_option(name, length);
}

static bool refuse_name(const char *name, size_t length, struct failure *failure) {
    char known[512] = "";
    for (const struct option *option = option_table; option->name != NULL; option++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used > 0 ? ", " : "", option->name);
    }
    return fail(failure, "unknown option '%.*s'; the options are %s",
                (int)(length < 100 ? length : 100), name, known);
}

// Copies up to a comma or, with `is_word`, a space. Gives the end of what it read.
static const char *copy_value(const char *text, bool is_word, char *value) {
    for (; *text != '\0' && *text != ',' && (!is_word || *text != ' '); text++) {
        if (text[0] == '\\' && text[1] != '\0' && strchr(",\\n", text[1]) != NULL) {
            text++;
            *value++ = (char)(*text == 'n' ? '\n' : *text);
        } else {
            *value++ = *text;
        }
    }
    *value = '\0';
    return text;
}

static bool is_quantity(const struct option *option, const char *value) {
    uint64_t amount;
    bool takes_both = option->form == FORM_ROTATION;
    bool takes_size = option->form == FORM_SIZE || option->form == FORM_INTERVAL;
    return ((takes_both || takes_size) && quantity_size(value, &amount)) ||
           ((takes_both || option->form == FORM_TIME) && quantity_time(value, &amount));
}

// A space ends a value too, unless the value is text, or goes on as in "512 k" and "1h 30m".
// Gives the end of what it read.
static const char *read_value(const char *text, const struct option *option, char *value) {
    bool is_text = option->form == FORM_TEXT || option->form == FORM_LABEL;
    const char *end = copy_value(text, !is_text, value);
    size_t length = strlen(value);
    for (const char *next = end; *next == ' ';) {
        size_t used = strlen(value);
        value[used] = ' ';
        next = copy_value(next + 1, true, value + used + 1);
        if (is_quantity(option, value)) {
            end = next;
            length = strlen(value);
        }
    }
    value[length] = '\0';
    return end;
}

static bool names_a_function(const char *glob) {
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        enum function_role role = hooked_functions[i].role;
        if (role != ROLE_WATCHES && fnmatch(glob, hooked_functions[i].name, 0) == 0) {
            return true;
        }
    }
    return false;
}

static bool reconcile(struct options *options, struct failure *failure) {
    if (!borrowed_allows_file(options->file, failure)) {
        return false;
    }
    if (options->rotate_period > 0) { // `loop` came after `rotate`.
        options->rotate_size = 0;
    }
    if (options->min_size > options->max_size) {
        return fail(failure, "minsize is above maxsize, so nothing would be recorded");
    }
    if (options->keep > 0 && options->rotate_size == 0 && options->rotate_period == 0) {
        return fail(failure, "keep needs rotate, such as rotate=100m or rotate=1h");
    }
    if (options->function_glob[0] != '\0' && !names_a_function(options->function_glob)) {
        return fail(failure,
                    "function=%s matches no allocation function; try malloc, *alloc or "
                    "'operator new*'",
                    options->function_glob);
    }
    if (options->every > 0 && options->is_interval_auto) { // `every` overrides any nativemem.
        options->is_interval_auto = false;
        options->interval = DEFAULT_INTERVAL;
    }
    if (options->every == 1) {
        options->interval = 0;
    }
    if (options->interval == 0) {
        options->rate = 0;
    }
    return true;
}

bool options_parse(struct options *options, const char *text, struct failure *failure) {
    set_defaults(options);
    if ((size_t)snprintf(options->text, OPTIONS_TEXT_SIZE, "%s", text) >= OPTIONS_TEXT_SIZE) {
        return fail(failure, "the options are too long; keep them under %d bytes",
                    OPTIONS_TEXT_SIZE);
    }
    while (*(text += strspn(text, ", ")) != '\0') {
        size_t length = strcspn(text, "=, ");
        const struct option *option = option_named(text, length);
        if (option == NULL) {
            return borrowed_allows_name(text, length, failure) &&
                   refuse_name(text, length, failure);
        }
        char value[OPTIONS_TEXT_SIZE] = "";
        bool has_value = text[length] == '=';
        text = has_value ? read_value(text + length + 1, option, value) : text + length;
        if (!set_value(options, option, has_value ? value : NULL)) {
            return fail(failure, "bad option '%s%s%.100s': %s takes %s", option->name,
                        has_value ? "=" : "", value, option->name, option->wants);
        }
    }
    return reconcile(options, failure);
}
