#include "control/reply.h"

#include "allocations/rate.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "base/utf8.h"
#include "control/recording.h"
#include "description/description.h"
#include "detour/entries.h"
#include "output/destination.h"
#include "output/writer.h"
#include "resources/counts.h"
#include "resources/resource.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(2, 3) static void add(struct reply *reply, const char *format, ...) {
    if (reply->length < reply->size) {
        va_list arguments;
        va_start(arguments, format);
        size_t room = reply->size - reply->length;
        reply->length += (size_t)vsnprintf(reply->text + reply->length, room, format, arguments);
        va_end(arguments);
    }
}

static void add_string(struct reply *reply, const char *text) {
    const char *end = text + strlen(text);
    add(reply, "\"");
    while (text < end) {
        const char *start = text;
        uint32_t character = utf8_next(&text, end);
        uint8_t encoded[UTF8_MAX_SIZE];
        size_t size = utf8_encode(character, encoded);
        if (size != (size_t)(text - start) || memcmp(encoded, start, size) != 0) {
            // As Python's surrogateescape does, so that any file name survives.
            add(reply, "\\udc%02x", (unsigned char)*start);
            text = start + 1;
        } else if (character < ' ' || character == '"' || character == '\\') {
            add(reply, "\\u%04x", character);
        } else {
            add(reply, "%.*s", (int)size, start);
        }
    }
    add(reply, "\"");
}

static void text_field(struct reply *reply, const char *name, const char *text) {
    add(reply, ", \"%s\": %s", name, text != NULL ? "" : "null");
    if (text != NULL) {
        add_string(reply, text);
    }
}

static void number_field(struct reply *reply, const char *name, uint64_t number) {
    add(reply, ", \"%s\": %" PRIu64, name, number);
}

static void flag_field(struct reply *reply, const char *name, bool flag) {
    add(reply, ", \"%s\": %s", name, flag ? "true" : "false");
}

static void begin(struct reply *reply, bool ok) {
    reply->length = 0;
    add(reply, "{\"ok\": %s", ok ? "true" : "false");
}

static void end(struct reply *reply) {
    add(reply, "}\n");
    if (reply->length >= reply->size) {
        begin(reply, false);
        add(reply, ", \"error\": \"the reply is too long\"}\n");
    }
}

void reply_error(struct reply *reply, const char *message) {
    begin(reply, false);
    text_field(reply, "error", message);
    end(reply);
}

void reply_checked(struct reply *reply, const struct options *options) {
    begin(reply, true);
    text_field(reply, "file", options->file[0] != '\0' ? options->file : NULL);
    number_field(reply, "duration_ms", options->duration / MILLISECOND);
    flag_field(reply, "rotates", options_rotate(options));
    number_field(reply, "keep", options->keep);
    flag_field(reply, "pools", options->pools);
    end(reply);
}

static void notices_field(struct reply *reply) {
    add(reply, ", \"notices\": [");
    for (size_t i = 0; i < notice_count(); i++) {
        add(reply, "%s{\"code\": \"%s\"", i > 0 ? ", " : "", notice_at(i)->code);
        text_field(reply, "message", notice_at(i)->message);
        add(reply, "}");
    }
    add(reply, "]");
}

void reply_status(struct reply *reply) {
    begin(reply, true);
    flag_field(reply, "recording", recording_is_running());
    text_field(reply, "id", description_recording_id());
    text_field(reply, "file", destination_name());
    text_field(reply, "options", recording_options()->text);
    number_field(reply, "started_ms", (uint64_t)(clock_start_epoch_nanos() / MILLISECOND));
    number_field(reply, "elapsed_ms", (uint64_t)(recording_elapsed() / MILLISECOND));
    number_field(reply, "samples", (uint64_t)sample_counts.samples);
    number_field(reply, "live_samples", (uint64_t)sample_counts.live_samples);
    number_field(reply, "live_bytes", (uint64_t)sample_counts.live_bytes);
    number_field(reply, "declined_samples", resources_declined_samples());
    number_field(reply, "declined_bytes", resources_declined_bytes());
    number_field(reply, "truncated_stacks", (uint64_t)sample_counts.truncated_stacks);
    number_field(reply, "interval", rate_interval());
    size_t memory;
    if (memory_resident(&memory)) {
        number_field(reply, "memory", memory);
    }
    number_field(reply, "file_bytes", writer_file_bytes());
    number_field(reply, "file_index", destination_index());
    flag_field(reply, "wants_file", recording_is_running() && destination_wants_file());
    flag_field(reply, "file_is_lost", recording_is_running() && destination_is_lost());
    number_field(reply, "longest_pause_us", (uint64_t)entries_longest_pause() / 1000);
    text_field(reply, "allocator", functions_allocator());
    notices_field(reply);
    text_field(reply, "failure", recording_failure());
    end(reply);
}
