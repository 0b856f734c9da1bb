#include "description/jvm.h"

#include "base/clock.h"
#include "hotspot/hotspot.h"
#include "output/buffer.h"
#include "schema.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool chunk_has_it;

// NULL for an empty list, as the JDK has it.
static const char *join(struct buffer *text, struct vm_words list) {
    for (int32_t i = 0; i < list.count; i++) {
        const char *word = list.words[i];
        buffer_bytes(text, word, strlen(word));
        buffer_byte(text, i + 1 < list.count ? ' ' : '\0');
    }
    return text->overflowed ? NULL : (const char *)text->bytes;
}

// 0 while the JVM is still starting and may yet tell. Otherwise the process's start stands in.
static int64_t start_millis(bool last) {
    uintptr_t counter = vm_counter("sun.rt.createVmBeginTime");
    int64_t started = counter ? *(const volatile int64_t *)counter : 0;
    bool may_come = !last && vm_flag_is_on("UsePerfData");
    return started || may_come ? started : clock_process_start_epoch_nanos() / MILLISECOND;
}

static void flush(struct buffer *out, bool last) {
    if (chunk_has_it || !vm_is_ready()) {
        return;
    }
    int64_t started = start_millis(last);
    if (!started) {
        return;
    }
    struct vm_about about = vm_about();
    // It reads "OpenJDK 64-Bit Server VM (17.0.18+8) for linux-amd64 ...".
    const char *version = about.version;
    const char *name_end = version ? strstr(version, " (") : NULL;
    char name[128] = "";
    if (name_end) {
        (void)snprintf(name, sizeof name, "%.*s", (int)(name_end - version), version);
    }
    struct buffer arguments = {0};
    struct buffer flags = {0};
    struct jvm_information_event event = {
        .start_time = clock_ticks(),
        .jvm_name = name,
        .jvm_version = version,
        .jvm_arguments = join(&arguments, about.arguments),
        .jvm_flags = join(&flags, about.flags),
        .java_arguments = about.command,
        .jvm_start_time = started,
        .pid = getpid(),
    };
    emit_jvm_information(out, &event);
    buffer_free(&arguments);
    buffer_free(&flags);
    chunk_has_it = true;
}

static void begin_chunk(struct buffer *out) {
    chunk_has_it = false;
    flush(out, false);
}

const struct part jvm_part = {.begin_chunk = begin_chunk, .flush = flush};
