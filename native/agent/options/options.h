// The options of a recording, and their one parser. Not for use inside a hook.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cstack {
    CSTACK_VM,
    CSTACK_VMX,
    CSTACK_DWARF,
    CSTACK_FP,
    CSTACK_NO
};

enum {
    OPTIONS_TEXT_SIZE = 8192,
    LABEL_LIMIT = 32,
    LABEL_SIZE = 256,
    GLOB_SIZE = 128
};

// Sizes are bytes and times are nanoseconds. 0 is "off" unless a comment says otherwise.
struct options {
    uint64_t interval;     // 0 records every allocation.
    bool is_interval_auto; // Then `interval` is the least.
    bool has_interval;     // The text has given one.
    uint64_t every;
    uint64_t rate;
    uint64_t min_size;
    uint64_t max_size; // UINT64_MAX when there is no bound.
    uint64_t depth;
    enum cstack cstack;
    bool nofree;
    bool nommap;
    bool nomallinfo;
    bool trace;
    bool children;
    bool totals;
    bool exit_scan;
    bool static_allocator;
    bool entries;
    bool pools;
    uint64_t duration;
    uint64_t flush_period;
    uint64_t chunk_size;
    uint64_t rotate_size;
    uint64_t rotate_period;
    uint64_t keep;
    uint64_t memory_limit;
    char function_glob[GLOB_SIZE]; // Empty for all functions.
    char file[PATH_MAX];           // As typed; empty when absent.
    size_t label_count;
    char labels[LABEL_LIMIT][LABEL_SIZE];
    char text[OPTIONS_TEXT_SIZE];

    // Not from the text, but from whoever starts the recording.
    int output_fd;      // -1, or a file that stays the caller's. The agent then opens no name.
    bool follows_exec;  // What this process wrote before it became another program may be replaced.
    bool is_unattended; // No `recorder` watches it.
};

static inline bool options_need_every_call(const struct options *options) {
    return options->trace || options->totals || options->exit_scan;
}

static inline bool options_rotate(const struct options *options) {
    return options->rotate_size > 0 || options->rotate_period > 0;
}

struct failure;

bool options_parse(struct options *options, const char *text, struct failure *failure);
// Each option with the value in force, as jdk.ActiveSetting wants them.
void options_for_each(const struct options *options,
                      void (*visit)(const char *name, const char *value, void *context),
                      void *context);
