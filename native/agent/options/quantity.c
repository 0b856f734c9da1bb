#include "options/quantity.h"

#include "base/clock.h"

#include <stddef.h>
#include <string.h>

struct unit {
    const char *name;
    uint64_t factor;
};

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define TIB (UINT64_C(1) << 40)
#define MINUTE (60 * SECOND)

static const struct unit size_units[] = {
    {"", 1},      {"b", 1},    {"k", KIB},   {"kb", KIB},  {"kib", KIB},
    {"m", MIB},   {"mb", MIB}, {"mib", MIB}, {"g", GIB},   {"gb", GIB},
    {"gib", GIB}, {"t", TIB},  {"tb", TIB},  {"tib", TIB}, {NULL, 0},
};

static const struct unit time_units[] = {
    {"", SECOND},    {"ms", MILLISECOND}, {"s", SECOND},        {"sec", SECOND}, {"m", MINUTE},
    {"min", MINUTE}, {"h", 60 * MINUTE},  {"d", 1440 * MINUTE}, {NULL, 0},
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t\r\n");
}

// By hand, because strtod and strcasecmp follow the program's locale.
static const struct unit *read_unit(const char **text, const struct unit *units) {
    for (; units->name != NULL; units++) {
        size_t length = 0;
        while (is_letter((*text)[length]) && ((*text)[length] | 0x20) == units->name[length]) {
            length++;
        }
        if (units->name[length] == '\0' && !is_letter((*text)[length])) {
            *text += length;
            return units;
        }
    }
    return NULL;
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

// 12, 1.5, .5 or 1.
static bool read_number(const char **text, uint64_t *whole, double *fraction) {
    *whole = 0;
    *fraction = 0;
    bool starts_at_point = (*text)[0] == '.' && is_digit((*text)[1]);
    if (!starts_at_point && !read_digits(text, whole)) {
        return false;
    }
    if (**text == '.') {
        double place = 1;
        for (++*text; is_digit(**text); ++*text) {
            place /= 10;
            *fraction += place * (**text - '0');
        }
    }
    return true;
}

// A half goes to the even neighbour, as in Python.
static uint64_t rounded_sum(uint64_t whole, double part) {
    uint64_t sum = whole + (uint64_t)part;
    double rest = part - (double)(uint64_t)part;
    return sum + (rest > 0.5 || (rest == 0.5 && sum % 2 == 1));
}

// A number with its unit, and the blanks after it. Only the last number may have no unit.
static bool read_term(const char **text, const struct unit *units, uint64_t *value) {
    uint64_t whole;
    double fraction;
    if (!read_number(text, &whole, &fraction)) {
        return false;
    }
    *text = skip_blanks(*text);
    const struct unit *unit = read_unit(text, units);
    if (unit == NULL || whole >= INT64_MAX / unit->factor) {
        return false;
    }
    *value = rounded_sum(whole * unit->factor, fraction * (double)unit->factor);
    *text = skip_blanks(*text);
    return unit->name[0] != '\0' || **text == '\0';
}

bool quantity_count(const char *text, uint64_t *count) {
    return read_digits(&text, count) && *text == '\0';
}

bool quantity_size(const char *text, uint64_t *bytes) {
    text = skip_blanks(text);
    return read_term(&text, size_units, bytes) && *text == '\0';
}

bool quantity_time(const char *text, uint64_t *nanos) {
    text = skip_blanks(text);
    *nanos = 0;
    do {
        uint64_t term;
        if (!read_term(&text, time_units, &term) || term > INT64_MAX - *nanos) {
            return false;
        }
        *nanos += term;
    } while (*text != '\0');
    return true;
}
