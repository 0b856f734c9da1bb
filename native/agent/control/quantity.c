#include "control/quantity.h"

#include "base/clock.h"

#include <stddef.h>

struct unit {
    const char *name;
    uint64_t factor;
};

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define MINUTE (60 * SECOND)

static const struct unit size_units[] = {
    {"", 1},     {"b", 1},     {"k", KIB}, {"kb", KIB}, {"kib", KIB}, {"m", MIB},
    {"mb", MIB}, {"mib", MIB}, {"g", GIB}, {"gb", GIB}, {"gib", GIB}, {NULL, 0},
};

static const struct unit time_units[] = {
    {"", SECOND},    {"ms", MILLISECOND}, {"s", SECOND},        {"sec", SECOND}, {"m", MINUTE},
    {"min", MINUTE}, {"h", 60 * MINUTE},  {"d", 1440 * MINUTE}, {NULL, 0},
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// By hand, because strtod and strcasecmp follow the program's locale.
static bool names_unit(const char *text, const char *name) {
    for (; *name != '\0'; text++, name++) {
        if ((*text | 0x20) != *name) {
            return false;
        }
    }
    return *text == '\0';
}

static bool read_digits(const char **text, uint64_t *value) {
    const char *start = *text;
    for (*value = 0; is_digit(**text); ++*text) {
        if (*value > (INT64_MAX - 9) / 10) {
            return false;
        }
        *value = *value * 10 + (uint64_t)(**text - '0');
    }
    return *text != start;
}

static bool read_quantity(const char *text, const struct unit *units, uint64_t *value) {
    uint64_t whole;
    if (!read_digits(&text, &whole)) {
        return false;
    }
    double fraction = 0;
    if (text[0] == '.' && is_digit(text[1])) {
        double place = 1;
        for (text++; is_digit(*text); text++) {
            place /= 10;
            fraction += place * (*text - '0');
        }
    }
    for (; units->name != NULL; units++) {
        if (names_unit(text, units->name) && whole < INT64_MAX / units->factor) {
            *value = whole * units->factor + (uint64_t)(fraction * (double)units->factor + 0.5);
            return fraction == 0 || units->factor > 1;
        }
    }
    return false;
}

bool quantity_count(const char *text, uint64_t *count) {
    return read_digits(&text, count) && *text == '\0';
}

bool quantity_size(const char *text, uint64_t *bytes) {
    return read_quantity(text, size_units, bytes);
}

bool quantity_time(const char *text, uint64_t *nanos) {
    return read_quantity(text, time_units, nanos);
}
