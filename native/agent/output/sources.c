#include "output/sources.h"

#include "calls/calls.h"
#include "calls/mappings.h"
#include "hotspot/vm.h"
#include "output/allocations.h"
#include "output/description.h"
#include "output/libraries.h"
#include "output/statistics.h"
#include "process/process.h"
#include "reachability/reachability.h"
#include "sampling/collections.h"
#include "stack/capture.h"

// Statistics and notices come last, so that they cover the same flush.
static const struct source *const sources[] = {
    &description_source, &vm_source,           &libraries_source,  &thread_names_source,
    &allocations_source, &collections_source,  &mappings_source,   &trace_source,
    &process_source,     &reachability_source, &statistics_source,
};

#define CALL_EACH(step, ...)                                                                       \
    for (size_t i = 0; i < COUNT_OF(sources); i++) {                                               \
        if (sources[i]->step != NULL) {                                                            \
            sources[i]->step(__VA_ARGS__);                                                         \
        }                                                                                          \
    }

void sources_start(const struct options *options) {
    CALL_EACH(start, options)
}

void sources_poll(bool last) {
    CALL_EACH(poll, last)
}

void sources_begin_chunk(struct buffer *out) {
    CALL_EACH(begin_chunk, out)
}

void sources_carry_over(struct buffer *out) {
    CALL_EACH(carry_over, out)
}

void sources_flush(struct buffer *out, bool last) {
    CALL_EACH(flush, out, last)
}

void sources_stop(void) {
    CALL_EACH(stop, )
}

void sources_after_fork(void) {
    CALL_EACH(after_fork, )
}
