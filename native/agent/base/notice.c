#include "base/notice.h"

#include "base/lock.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static struct notice notices[NOTICE_LIMIT];
static atomic_size_t count;

static bool is_raised(const char *code) {
    for (size_t i = 0; i < notice_count(); i++) {
        if (strcmp(notices[i].code, code) == 0) {
            return true;
        }
    }
    return false;
}

void notice_raise(const char *code, const char *format, ...) {
    if (is_raised(code)) {
        return;
    }
    lock_acquire(LOCK_NOTICES);
    size_t index = notice_count();
    if (index < NOTICE_LIMIT && !is_raised(code)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(notices[index].message, NOTICE_MESSAGE_SIZE, format, arguments);
        va_end(arguments);
        notices[index].code = code;
        atomic_store_explicit(&count, index + 1, memory_order_release);
    }
    lock_release(LOCK_NOTICES);
}

size_t notice_count(void) {
    return atomic_load_explicit(&count, memory_order_acquire);
}

const struct notice *notice_at(size_t index) {
    return &notices[index];
}

void notice_clear(void) {
    atomic_store(&count, 0);
}
