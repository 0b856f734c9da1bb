#include "options/option_table.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>

#define AT(field) offsetof(struct options, field)
#define POWER(bits) (UINT64_C(1) << (bits))

const char *const cstack_names[] = {"vm", "vmx", "dwarf", "fp", "no", NULL};

const struct option option_table[] = {
    {"nativemem", FORM_INTERVAL, AT(interval), 0, POWER(40),
     "auto, or a size from 0 to 1024g, such as 512k; 0 records every allocation"},
    {"nofree", FORM_FLAG, AT(nofree), 0, 1, "no value"},
    {"cstack", FORM_CSTACK, AT(cstack), 0, 0, "vm, vmx, dwarf, fp, no or default"},
    {"depth", FORM_COUNT, AT(depth), 1, POWER(16), "a number of frames from 1 to 65536"},
    {"rate", FORM_COUNT, AT(rate), 0, POWER(32),
     "a number of stack walks a second, or 0 for no cap"},
    {"every", FORM_COUNT, AT(every), 1, POWER(32), "a number of calls from 1 up, such as 1000"},
    {"minsize", FORM_SIZE, AT(min_size), 0, INT64_MAX, "a size such as 4k"},
    {"maxsize", FORM_SIZE, AT(max_size), 1, INT64_MAX, "a size above 0, such as 1m"},
    {"function", FORM_TEXT, AT(function_glob), 0, GLOB_SIZE, "a pattern such as *alloc"},
    {"nommap", FORM_FLAG, AT(nommap), 0, 1, "no value"},
    {"nomallinfo", FORM_FLAG, AT(nomallinfo), 0, 1, "no value"},
    {"label", FORM_LABEL, AT(labels), 0, LABEL_SIZE,
     "KEY:VALUE, in under 256 bytes and at most 32 times"},
    {"file", FORM_TEXT, AT(file), 0, PATH_MAX, "the name of a file"},
    {"duration", FORM_TIME, AT(duration), MILLISECOND, INT64_MAX, "a time such as 30s, 5m or 2h"},
    {"rotate", FORM_ROTATION, 0, 0, 0,
     "a size from 1k, such as 100m, or a time from 100ms, such as 30s, 10min or 1h"},
    {"keep", FORM_COUNT, AT(keep), 1, INT64_MAX, "a number of files from 1 up"},
    {"flush", FORM_TIME, AT(flush_period), 5 * MILLISECOND, 60 * SECOND, "a time from 5ms to 60s"},
    {"chunksize", FORM_SIZE, AT(chunk_size), POWER(10), POWER(30), "a size from 1k to 1g"},
    {"memlimit", FORM_SIZE, AT(memory_limit), POWER(20), POWER(36), "a size from 1m to 64g"},
    {"trace", FORM_FLAG, AT(trace), 0, 1, "no value"},
    {"children", FORM_FLAG, AT(children), 0, 1, "no value"},
    {"totals", FORM_FLAG, AT(totals), 0, 1, "no value"},
    {"exitscan", FORM_FLAG, AT(exit_scan), 0, 1, "no value"},
    {"entries", FORM_FLAG, AT(entries), 0, 1, "no value"},
    {"pools", FORM_FLAG, AT(pools), 0, 1, "no value"},
    {"static", FORM_FLAG, AT(static_allocator), 0, 1, "no value"},
    {0},
};

static const char *time_text(char *out, size_t size, uint64_t nanos) {
    snprintf(out, size, "%" PRIu64 " ms", nanos / MILLISECOND);
    return out;
}

static const char *number_text(char *out, size_t size, uint64_t number) {
    snprintf(out, size, "%" PRIu64, number);
    return out;
}

// NULL for an option that is off, and has no value that says so.
static const char *value_text(const struct options *options, const struct option *option, char *out,
                              size_t size) {
    const void *field = (const char *)options + option->offset;
    switch (option->form) {
    case FORM_FLAG:
        return *(const bool *)field ? "true" : "false";
    case FORM_TEXT:
        return *(const char *)field != '\0' ? field : NULL;
    case FORM_CSTACK:
        return cstack_names[options->cstack];
    case FORM_INTERVAL:
        return options->is_interval_auto ? "auto" : number_text(out, size, options->interval);
    case FORM_ROTATION:
        return options->rotate_size     ? number_text(out, size, options->rotate_size)
               : options->rotate_period ? time_text(out, size, options->rotate_period)
                                        : NULL;
    case FORM_LABEL:
        return NULL;
    default: {
        uint64_t value = *(const uint64_t *)field;
        if (value < option->least || value > option->most) {
            return NULL;
        }
        return (option->form == FORM_TIME ? time_text : number_text)(out, size, value);
    }
    }
}

void options_for_each(const struct options *options,
                      void (*visit)(const char *name, const char *value, void *context),
                      void *context) {
    for (const struct option *option = option_table; option->name != NULL; option++) {
        char scratch[32];
        const char *value = value_text(options, option, scratch, sizeof scratch);
        if (value != NULL) {
            visit(option->name, value, context);
        }
    }
    for (size_t i = 0; i < options->label_count; i++) {
        visit("label", options->labels[i], context);
    }
}
