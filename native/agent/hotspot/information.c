// Writes jdk.JVMInformation once in each chunk. Writer thread only.
#include "base/clock.h"
#include "hotspot/counters.h"
#include "hotspot/load.h"
#include "hotspot/structs.h"
#include "hotspot/vm.h"
#include "schema.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool chunk_has_it;

static const char *static_text(const char *field) {
    uintptr_t address = vm_static_field(field);
    return address ? (const char *)load_word(address) : NULL;
}

// NULL for an empty list, as the JDK has it.
static const char *join(struct buffer *text, const char *list_field, const char *count_field) {
    uintptr_t list = vm_static_field(list_field);
    uintptr_t count = vm_static_field(count_field);
    int32_t length = list && count ? load_i32(count) : 0;
    for (int32_t i = 0; i < length; i++) {
        const char *word = (const char *)load_word(slot(load_word(list), i));
        buffer_bytes(text, word, strlen(word));
        buffer_byte(text, i + 1 < length ? ' ' : '\0');
    }
    return text->overflowed ? NULL : (const char *)text->bytes;
}

// 0 while the JVM is still starting and may yet tell. Otherwise the process's start stands in.
static int64_t start_millis(bool last) {
    uintptr_t counter = vm_counter("sun.rt.createVmBeginTime");
    int64_t started = counter ? (int64_t)load_word(counter) : 0;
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
    // It reads "OpenJDK 64-Bit Server VM (17.0.18+8) for linux-amd64 ...".
    const char *version = static_text("Abstract_VM_Version::_s_internal_vm_info_string");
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
        .jvm_arguments = join(&arguments, "Arguments::_jvm_args_array", "Arguments::_num_jvm_args"),
        .jvm_flags = join(&flags, "Arguments::_jvm_flags_array", "Arguments::_num_jvm_flags"),
        .java_arguments = static_text("Arguments::_java_command"),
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

const struct part vm_part = {.begin_chunk = begin_chunk, .flush = flush};
