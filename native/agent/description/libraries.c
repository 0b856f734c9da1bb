#include "description/libraries.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/loaded.h"
#include "base/memory.h"
#include "schema.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

// Hashes of those that this chunk has. When two share a place, one is written again: no harm.
enum {
    REMEMBERED = 1 << 13,
    PLACES_TRIED = 8
};

static uint32_t *written;
static unsigned long long loads_seen;

struct listing {
    struct buffer *out;
    bool has_begun;
};

static bool is_news(const struct dl_phdr_info *module) {
    uint64_t hash = hash_bytes(module->dlpi_addr, module->dlpi_name, strlen(module->dlpi_name));
    uint32_t mark = (uint32_t)(hash >> 32) | 1U;
    uint32_t *place = NULL;
    for (size_t i = 0; i < PLACES_TRIED && (place == NULL || *place != 0); i++) {
        place = &written[(hash + i) % REMEMBERED];
        if (*place == mark) {
            return false;
        }
    }
    *place = mark;
    return true;
}

static void write_library(struct buffer *out, const struct dl_phdr_info *module) {
    struct span span = loaded_module_span(module);
    char executable[PATH_MAX] = "";
    bool is_executable = module->dlpi_name[0] == '\0' &&
                         readlink("/proc/self/exe", executable, sizeof executable - 1) > 0;
    emit_native_library(out, &(struct native_library_event){
                                 .start_time = clock_ticks(),
                                 .name = is_executable ? executable : module->dlpi_name,
                                 .base_address = (int64_t)span.start,
                                 .top_address = (int64_t)span.end,
                             });
}

static int list_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct listing *listing = context;
    if (!listing->has_begun && module->dlpi_adds == loads_seen) {
        return 1;
    }
    listing->has_begun = true;
    loads_seen = module->dlpi_adds;
    if (is_news(module)) {
        write_library(listing->out, module);
    }
    return 0;
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    (void)options;
    written = memory_map(REMEMBERED * sizeof *written);
    return true;
}

static void begin_chunk(struct buffer *out) {
    if (written != NULL) {
        memset(written, 0, REMEMBERED * sizeof *written);
        loaded_for_each(list_module, &(struct listing){out, true});
    }
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    if (written != NULL) {
        loaded_for_each(list_module, &(struct listing){out, false});
    }
}

static void stop(void) {
    memory_unmap(written);
    written = NULL;
}

const struct part libraries_part = {
    .start = start, .begin_chunk = begin_chunk, .flush = flush, .stop = stop};
