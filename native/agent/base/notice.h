// What the recording could not see, said once for each code: in the status and in the file.
// Any thread, also inside a hook, where the format may hold only %s and integer conversions.
#pragma once

#include "base/compiler.h"

#include <stddef.h>

enum {
    NOTICE_LIMIT = 24,
    NOTICE_MESSAGE_SIZE = 1000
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

// A notice that names each library to which it applies: "SENTENCE a, b, c." It is raised again for
// libraries that come later, or that did not fit. Not for use inside a hook.
struct notice_list {
    const char *code, *sentence;
    char message[NOTICE_MESSAGE_SIZE];
};

// A name that the recording has been told of under this code is passed over.
void notice_list_add(struct notice_list *list, const char *name);
// Does nothing if no name was added.
void notice_list_raise(struct notice_list *list);
// The last part of a path from the loader, which is empty for the program.
const char *notice_library_name(const char *path);
