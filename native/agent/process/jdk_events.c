#include "process/jdk_events.h"

#include "base/probe.h"
#include "hotspot/hotspot.h"

enum jvm_count {
    THREADS,
    DAEMONS,
    STARTED,
    MOST_THREADS,
    LOADED,
    LOADED_SHARED,
    UNLOADED,
    UNLOADED_SHARED,
    JVM_COUNTS
};

static const char *const names[JVM_COUNTS] = {
    "java.threads.live",        "java.threads.daemon",
    "java.threads.started",     "java.threads.livePeak",
    "java.cls.loadedClasses",   "java.cls.sharedLoadedClasses",
    "java.cls.unloadedClasses", "java.cls.sharedUnloadedClasses",
};

static bool read_counts(int64_t counts[JVM_COUNTS]) {
    static uintptr_t addresses[JVM_COUNTS];
    for (size_t i = 0; i < JVM_COUNTS; i++) {
        addresses[i] = addresses[i] != 0 ? addresses[i] : vm_counter(names[i]);
        if (addresses[i] == 0 || !probe_read(&counts[i], addresses[i], sizeof *counts)) {
            return false;
        }
    }
    return true;
}

struct jdk_events jdk_events_take(const struct counters *counters, int64_t now) {
    uint64_t peak = counters->peak_rss > counters->rss ? counters->peak_rss : counters->rss;
    struct jdk_events events = {.resident = {now, (int64_t)counters->rss, (int64_t)peak}};
    int64_t counts[JVM_COUNTS];
    if (vm_is_ready() && read_counts(counts)) {
        events.threads = (struct java_thread_statistics_event){
            now, counts[THREADS], counts[DAEMONS], counts[STARTED], counts[MOST_THREADS]};
        events.classes =
            (struct class_loading_statistics_event){now, counts[LOADED] + counts[LOADED_SHARED],
                                                    counts[UNLOADED] + counts[UNLOADED_SHARED]};
    }
    return events;
}

void jdk_events_emit(const struct jdk_events *events, struct buffer *out) {
    emit_resident_set_size(out, &events->resident);
    if (events->threads.active_count > 0) {
        emit_java_thread_statistics(out, &events->threads);
    }
    if (events->classes.loaded_class_count > 0) {
        emit_class_loading_statistics(out, &events->classes);
    }
}
