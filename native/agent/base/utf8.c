#include "base/utf8.h"

enum {
    REPLACEMENT = 0xfffd,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATES_END = 0xe000,
    LAST_CHARACTER = 0x10ffff,
};

// One sequence, which may be half of a surrogate pair.
static uint32_t next_unit(const char **at, const char *end) {
    static const uint32_t least_for[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*at)++;
    if (bytes[0] < 0x80) {
        return bytes[0];
    }
    int more = (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (more == 0 || bytes[0] >= 0xf8 || end - *at < more) {
        return REPLACEMENT;
    }
    uint32_t unit = bytes[0] & (0x3fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return REPLACEMENT;
        }
        unit = unit << 6 | (bytes[i] & 0x3fU);
    }
    *at += more;
    if (unit == 0 && more == 1) {
        return 0; // The JVM's spelling of NUL.
    }
    return unit < least_for[more] || unit > LAST_CHARACTER ? REPLACEMENT : unit;
}

uint32_t utf8_next(const char **at, const char *end) {
    uint32_t unit = next_unit(at, end);
    if (unit < HIGH_SURROGATES || unit >= SURROGATES_END) {
        return unit;
    }
    const char *after = *at;
    uint32_t low = unit < LOW_SURROGATES && after < end ? next_unit(&after, end) : 0;
    if (low < LOW_SURROGATES || low >= SURROGATES_END) {
        return REPLACEMENT;
    }
    *at = after;
    return 0x10000 + ((unit - HIGH_SURROGATES) << 10) + (low - LOW_SURROGATES);
}

size_t utf8_encode(uint32_t character, uint8_t out[UTF8_MAX_SIZE]) {
    static const uint8_t lead_for[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = more; i > 0; i--) {
        out[i] = (uint8_t)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    out[0] = (uint8_t)(lead_for[more] | character);
    return more + 1;
}
