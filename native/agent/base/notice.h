// What the recording could not see, said once for each code: in the status and in the file.
// Any thread, also inside a hook, where the format may hold only %s and integer conversions.
#pragma once

#include "base/compiler.h"

#include <stddef.h>

enum {
    NOTICE_LIMIT = 16,
    NOTICE_MESSAGE_SIZE = 400
};

struct notice {
    const char *code;
    char message[NOTICE_MESSAGE_SIZE];
};

// `code` is a string literal such as "no-java-frames". The message is a sentence for the user.
void notice_raise(const char *code, const char *format, ...) PRINTF_LIKE(2, 3);
size_t notice_count(void);
const struct notice *notice_at(size_t index);
// Between recordings, and in the child of a fork.
void notice_clear(void);
