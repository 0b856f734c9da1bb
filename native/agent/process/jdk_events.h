// The JDK's own event types, which JMC charts. Each is written only if all its fields are known.
// Not for use inside a hook.
#pragma once

#include "process/counters.h"
#include "schema.h"

struct jdk_events {
    struct resident_set_size_event resident;
    struct java_thread_statistics_event threads;   // With an `active_count` of 0 if unknown.
    struct class_loading_statistics_event classes; // With a `loaded_class_count` of 0 if unknown.
};

struct jdk_events jdk_events_take(const struct counters *counters, int64_t now);
void jdk_events_emit(const struct jdk_events *events, struct buffer *out);
