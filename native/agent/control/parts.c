#include "control/parts.h"

#include "description/description.h"
#include "description/libraries.h"
#include "description/statistics.h"
#include "hotspot/vm.h"
#include "mappings/mappings.h"
#include "process/process.h"
#include "reachability/reachability.h"
#include "resources/collections.h"
#include "resources/events.h"
#include "stack/capture.h"
#include "trace/trace.h"

// Statistics and notices come last, so that they cover the same flush.
static const struct part *const sources[] = {
    &description_part, &vm_part,           &libraries_part,  &thread_names_part,
    &allocations_part, &collections_part,  &mappings_part,   &trace_part,
    &process_part,     &reachability_part, &statistics_part,
};

#define CALL_EACH(step, ...)                                                                       \
    for (size_t i = 0; i < COUNT_OF(sources); i++) {                                               \
        if (sources[i]->step != NULL) {                                                            \
            sources[i]->step(__VA_ARGS__);                                                         \
        }                                                                                          \
    }

void parts_start(const struct options *options) {
    CALL_EACH(start, options)
}

void parts_poll(bool last) {
    CALL_EACH(poll, last)
}

void parts_begin_chunk(struct buffer *out) {
    CALL_EACH(begin_chunk, out)
}

void parts_carry_over(struct buffer *out) {
    CALL_EACH(carry_over, out)
}

void parts_flush(struct buffer *out, bool last) {
    CALL_EACH(flush, out, last)
}

void parts_stop(void) {
    CALL_EACH(stop, )
}

void parts_after_fork(void) {
    CALL_EACH(after_fork, )
}
