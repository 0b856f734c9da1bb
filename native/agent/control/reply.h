// The answers to requests: one line of JSON each. The caller holds the control lock.
#pragma once

#include "options/options.h"

enum {
    REPLY_SIZE = 1 << 14
};

// A reply that does not fit is replaced by an error that says so.
struct reply {
    char *text;
    size_t size;
    size_t length;
};

void reply_error(struct reply *reply, const char *message);
void reply_checked(struct reply *reply, const struct options *options);
void reply_status(struct reply *reply);
