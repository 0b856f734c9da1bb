#include "description/java_code.h"

#include "base/clock.h"
#include "description/manifest.h"
#include "hotspot/hotspot.h"
#include "schema.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

// The thread that polls fills these two, and then sets `has_main_jar`.
static char jar[PATH_MAX];
static struct manifest manifest;
static atomic_bool has_main_jar;
static bool has_looked;

static bool chunk_has_main_jar;
static size_t sources_written;

static bool start(const struct options *options, struct failure *failure) {
    (void)options;
    (void)failure;
    has_looked = has_main_jar = false;
    return true;
}

// The command is a class or the path of a jar, which may have spaces in it, and then the arguments.
static bool find_main_jar(const char *command) {
    enum {
        MOST_WORDS = 8
    };
    size_t length = strcspn(command, " ");
    for (int words = 0; words < MOST_WORDS && length < sizeof jar; words++) {
        memcpy(jar, command, length);
        jar[length] = '\0';
        if (manifest_read(&manifest, jar)) {
            return true;
        }
        if (command[length] == '\0') {
            break;
        }
        length += 1 + strcspn(command + length + 1, " ");
    }
    return false;
}

static void poll_jvm(bool last) {
    (void)last;
    if (!has_looked && vm_is_ready()) {
        has_looked = true;
        const char *command = vm_about().command;
        has_main_jar = command != NULL && find_main_jar(command);
    }
}

static void write_main_jar(struct buffer *out) {
    char hex[2 * MANIFEST_SIZE + 1] = "";
    for (size_t i = 0; i < manifest.size; i++) {
        (void)snprintf(hex + 2 * i, 3, "%02x", manifest.bytes[i]);
    }
    emit_main_jar(out, &(struct main_jar_event){clock_ticks(), jar, hex, manifest.is_deflated});
}

static void write_source(const char *package, const char *source, void *out) {
    emit_class_source(out, &(struct class_source_event){clock_ticks(), package, source});
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    if (!chunk_has_main_jar && has_main_jar) {
        write_main_jar(out);
        chunk_has_main_jar = true;
    }
    sources_written = class_sources_visit(sources_written, write_source, out);
}

static void begin_chunk(struct buffer *out) {
    chunk_has_main_jar = false;
    sources_written = 0;
    flush(out, false);
}

const struct part java_code_part = {
    .start = start, .poll = poll_jvm, .begin_chunk = begin_chunk, .flush = flush};
