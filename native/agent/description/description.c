#include "description/description.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "functions/functions.h"
#include "options/options.h"
#include "output/destination.h"
#include "schema.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const struct options *options;
static char recording_id[33];
static int64_t process_start_millis;

static bool start(const struct options *given, struct failure *failure) {
    (void)failure;
    options = given;
    process_start_millis = clock_process_start_epoch_nanos() / MILLISECOND;
    snprintf(recording_id, sizeof recording_id, "%016" PRIx64 "%016" PRIx64, random_seed(),
             hash_mix(random_seed(), (uint64_t)getpid()));
    return true;
}

const char *description_recording_id(void) {
    return recording_id;
}

static void read_command_line(char *out, size_t size) {
    size_t length = file_read_text("/proc/self/cmdline", out, size);
    while (length > 0 && out[length - 1] == '\0') {
        length--;
    }
    for (size_t i = 0; i < length; i++) {
        if (out[i] == '\0') {
            out[i] = ' ';
        }
    }
}

static void write_recording(struct buffer *out, const struct utsname *system) {
    char command_line[4096];
    read_command_line(command_line, sizeof command_line);
    emit_recording(out, &(struct recording_event){
                            .start_time = clock_ticks(),
                            .id = recording_id,
                            .format_version = SCHEMA_FORMAT_VERSION,
                            .file_index = (int64_t)destination_index(),
                            .host = system->nodename,
                            .pid = getpid(),
                            .process_start = process_start_millis,
                            .recording_start = clock_start_epoch_nanos() / MILLISECOND,
                            .command_line = command_line,
                            .allocator = functions_allocator(),
                            .agent_version = AGENT_VERSION,
                        });
}

static void write_active_recording(struct buffer *out) {
    int64_t duration = (int64_t)options->duration / MILLISECOND;
    emit_active_recording(out, &(struct active_recording_event){
                                   .start_time = clock_ticks(),
                                   .id = 1,
                                   .name = "jfr-recorder",
                                   .destination = destination_name(),
                                   .max_age = INT64_MAX,
                                   .flush_interval = (int64_t)options->flush_period / MILLISECOND,
                                   .max_size = INT64_MAX,
                                   .recording_start = clock_start_epoch_nanos() / MILLISECOND,
                                   .recording_duration = duration > 0 ? duration : INT64_MAX,
                               });
}

static void write_setting(const char *name, const char *value, void *out) {
    emit_active_setting(out,
                        &(struct active_setting_event){clock_ticks(), TYPE_MALLOC, name, value});
}

static void begin_chunk(struct buffer *out) {
    struct utsname system = {0};
    uname(&system);
    write_recording(out, &system);
    write_active_recording(out);
    write_setting("enabled", "true", out);
    options_for_each(options, write_setting, out);

    char version[sizeof system];
    snprintf(version, sizeof version, "uname: %s %s %s %s", system.sysname, system.release,
             system.version, system.machine);
    emit_os_information(out, &(struct os_information_event){clock_ticks(), version});
}

const struct part description_part = {.start = start, .begin_chunk = begin_chunk};
