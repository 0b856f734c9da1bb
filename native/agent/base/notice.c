#include "base/notice.h"

#include "base/lock.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Repeated lists must leave room for the other notices, here and in the status.
enum {
    MOST_REPEATS = 5
};

static struct notice notices[NOTICE_LIMIT];
static atomic_size_t count;
static atomic_size_t repeats;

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
    atomic_store(&repeats, 0);
}

static bool names(const char *message, const char *name) {
    size_t length = strlen(name);
    for (const char *at = message; length > 0 && (at = strstr(at, name)) != NULL; at++) {
        if (at > message && at[-1] == ' ' && (at[length] == ',' || strcmp(at + length, ".") == 0)) {
            return true;
        }
    }
    return false;
}

void notice_list_add(struct notice_list *list, const char *name) {
    bool is_told = names(list->message, name);
    for (size_t i = 0; i < notice_count() && !is_told; i++) {
        is_told = strcmp(notices[i].code, list->code) == 0 && names(notices[i].message, name);
    }
    if (is_told) {
        return;
    }
    if (strlen(list->message) + strlen(name) + sizeof " ." > NOTICE_MESSAGE_SIZE) {
        notice_list_raise(list);
    }
    size_t length = strlen(list->message);
    if (length == 0) {
        snprintf(list->message, NOTICE_MESSAGE_SIZE, "%s %s.", list->sentence, name);
    } else {
        snprintf(list->message + length - 1, NOTICE_MESSAGE_SIZE - length + 1, ", %s.", name);
    }
}

void notice_list_raise(struct notice_list *list) {
    if (list->message[0] == '\0') {
        return;
    }
    if (is_raised(list->code) && atomic_fetch_add(&repeats, 1) >= MOST_REPEATS) {
        notice_raise("more-libraries", "The notices apply to more libraries than they name.");
    } else {
        lock_acquire(LOCK_NOTICES);
        size_t index = notice_count();
        if (index < NOTICE_LIMIT) {
            memcpy(notices[index].message, list->message, NOTICE_MESSAGE_SIZE);
            notices[index].code = list->code;
            atomic_store_explicit(&count, index + 1, memory_order_release);
        }
        lock_release(LOCK_NOTICES);
    }
    list->message[0] = '\0';
}

const char *notice_library_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return path[0] == '\0' ? "the program" : (slash != NULL ? slash + 1 : path);
}
