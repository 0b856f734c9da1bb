#include "process/milestones.h"

static int64_t time_of(const struct milestones *milestones, size_t index) {
    return milestones->points[index].counters.start_time;
}

static void halve(struct milestones *milestones) {
    milestones->count /= 2;
    for (size_t i = 1; i < milestones->count; i++) {
        milestones->points[i] = milestones->points[2 * i];
    }
    milestones->spacing = (time_of(milestones, milestones->count - 1) - time_of(milestones, 0)) /
                          (int64_t)milestones->count;
}

void milestones_add(struct milestones *milestones, const struct snapshot *snapshot) {
    size_t count = milestones->count;
    if (count > 2 &&
        time_of(milestones, count - 1) - time_of(milestones, count - 2) < milestones->spacing) {
        milestones->count--;
    } else if (count == MILESTONE_LIMIT) {
        halve(milestones);
    }
    milestones->points[milestones->count++] = *snapshot;
}

void milestones_emit(const struct milestones *milestones, struct buffer *out) {
    for (size_t i = 0; i < milestones->count; i++) {
        const struct snapshot *point = &milestones->points[i];
        if (point->has_totals) {
            emit_allocator_totals(out, &point->totals);
        }
        emit_process_memory(out, &point->counters);
        if (point->has_parts) {
            emit_resident_parts(out, &point->parts);
        }
        if (point->has_container) {
            emit_container_memory(out, &point->container);
        }
    }
}
