// Cuts a demangled name down to what a stack shows.
#include "elf/short_name.h"

#include "base/compiler.h"

#include <stdbool.h>
#include <string.h>

enum {
    RUST_HASH_DIGITS = 16
};

static bool strip_rust_hash(char *name) {
    size_t length = strlen(name);
    size_t suffix = strlen("::h") + RUST_HASH_DIGITS;
    if (length <= suffix || strncmp(name + length - suffix, "::h", 3) != 0 ||
        strspn(name + length - RUST_HASH_DIGITS, "0123456789abcdef") != RUST_HASH_DIGITS) {
        return false;
    }
    name[length - suffix] = '\0';
    return true;
}

static void undo_rust_escapes(char *name) {
    static const char *const escapes[][2] = {
        {"..", "::"},   {"$LT$", "<"},  {"$GT$", ">"},  {"$LP$", "("},  {"$RP$", ")"},
        {"$C$", ","},   {"$RF$", "&"},  {"$BP$", "*"},  {"$SP$", "@"},  {"$u20$", " "},
        {"$u27$", "'"}, {"$u2b$", "+"}, {"$u3b$", ";"}, {"$u3d$", "="}, {"$u5b$", "["},
        {"$u5d$", "]"}, {"$u7b$", "{"}, {"$u7d$", "}"}, {"$u21$", "!"}, {"$u22$", "\""},
    };
    char *out = name;
    for (const char *in = name; *in;) {
        // A path segment may not begin with an escape, so it gets an underscore first.
        if (in[0] == '_' && in[1] == '$' && (out == name || out[-1] == ':')) {
            in++;
        }
        size_t i = 0;
        while (i < COUNT_OF(escapes) && strncmp(in, escapes[i][0], strlen(escapes[i][0])) != 0) {
            i++;
        }
        if (i == COUNT_OF(escapes)) {
            *out++ = *in++;
            continue;
        }
        in += strlen(escapes[i][0]);
        for (const char *plain = escapes[i][1]; *plain; plain++) {
            *out++ = *plain;
        }
    }
    *out = '\0';
}

// The parameters are the last parentheses, when nothing but qualifiers follows them.
static void strip_parameters(char *name) {
    char *at = strrchr(name, ')');
    if (!at || strpbrk(at, ":>}")) {
        return;
    }
    for (int depth = 0; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

// Only an instance of a function template has one, up to the last space outside all brackets.
static const char *skip_return_type(const char *name) {
    const char *start = name;
    size_t length = strlen(name);
    if (length == 0 || name[length - 1] != '>') {
        return name;
    }
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth == 0 && (strncmp(at, "operator", 8) == 0 || strncmp(at, " const::", 8) == 0)) {
            break;
        }
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        if (depth == 0 && *at == ' ') {
            start = at + 1;
        }
    }
    return start;
}

const char *shorten_name(char *name) {
    char *clone = strstr(name, " [clone ");
    if (clone) {
        *clone = '\0';
    }
    if (strip_rust_hash(name)) {
        undo_rust_escapes(name);
        return name;
    }
    strip_parameters(name);
    return skip_return_type(name);
}
