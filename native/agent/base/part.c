#include "base/part.h"

static const struct part *const *parts;
static size_t part_count;
static size_t started_count;

#define CALL_EACH(count, step, ...)                                                                \
    for (size_t i = 0; i < (count); i++) {                                                         \
        if (parts[i]->step != NULL) {                                                              \
            parts[i]->step(__VA_ARGS__);                                                           \
        }                                                                                          \
    }

bool parts_start(const struct part *const *given, size_t count, const struct options *options,
                 struct failure *failure) {
    parts = given;
    part_count = count;
    while (started_count < part_count) {
        const struct part *part = parts[started_count++];
        if (part->start != NULL && !part->start(options, failure)) {
            parts_stop();
            return false;
        }
    }
    return true;
}

void parts_begin_sampling(void) {
    CALL_EACH(started_count, begin_sampling, )
}

void parts_end_sampling(void) {
    CALL_EACH(started_count, end_sampling, )
}

void parts_poll(bool last) {
    CALL_EACH(started_count, poll, last)
}

bool parts_are_restless(void) {
    for (size_t i = 0; i < started_count; i++) {
        if (parts[i]->is_restless != NULL && parts[i]->is_restless()) {
            return true;
        }
    }
    return false;
}

void parts_begin_chunk(struct buffer *out) {
    CALL_EACH(started_count, begin_chunk, out)
}

void parts_carry_over(struct buffer *out) {
    CALL_EACH(started_count, carry_over, out)
}

void parts_flush(struct buffer *out, bool last) {
    CALL_EACH(started_count, flush, out, last)
}

void parts_mark_constants(void) {
    CALL_EACH(started_count, mark_constants, )
}

void parts_forget_constants(void) {
    CALL_EACH(started_count, forget_constants, )
}

void parts_stop(void) {
    while (started_count > 0) {
        const struct part *part = parts[--started_count];
        if (part->stop != NULL) {
            part->stop();
        }
    }
}

void parts_after_fork(void) {
    CALL_EACH(part_count, after_fork, )
}
