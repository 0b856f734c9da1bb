// Writes ranges as events, and thins those that lived only briefly. Writer thread only.
#pragma once

#include "mappings/ranges.h"
#include "output/buffer.h"

struct brief_quota {
    bool is_on;
    int64_t spent_until;
    int64_t now;
    uint64_t largest;
};

// At each flush.
void brief_quota_refill(struct brief_quota *quota, int64_t now);
// Whether to write a range that began and ended between two flushes.
bool brief_quota_admits(struct brief_quota *quota, const struct range *range);

void range_emit_mapping(struct buffer *out, const struct range *range, int64_t time);
void range_emit_unmapping(struct buffer *out, const struct range *range);
