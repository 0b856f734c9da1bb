// Reads the fields of allocation events. It trades exact error positions for speed: a read past
// the end gives 0 and leaves `at` beyond `end`, which the caller checks once for each event.
#ifndef JFR_CORRELATE_FIELDS_H
#define JFR_CORRELATE_FIELDS_H

#include <string.h>

#include "correlate.h"

struct field_reader {
    const uint8_t *at, *end;
};

static inline uint64_t field_fail(struct field_reader *reader) {
    reader->at = reader->end + 1;
    return 0;
}

static inline uint64_t field_fixed(struct field_reader *reader, ptrdiff_t width) {
    if (reader->end - reader->at < width) {
        return field_fail(reader);
    }
    uint64_t value = 0;
    for (ptrdiff_t index = 0; index < width; index++) {
        value = value << 8 | *reader->at++;
    }
    return value;
}

static inline uint64_t field_varint_near_end(struct field_reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; reader->at < reader->end; shift += 7) {
        uint64_t byte = *reader->at++;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    return field_fail(reader);
}

// Stamps and addresses take six or seven bytes, so all eight are packed at once.
__attribute__((always_inline)) static inline uint64_t field_varint(struct field_reader *reader) {
    if (reader->end - reader->at < 9) {
        return field_varint_near_end(reader);
    }
    if (*reader->at < 0x80) {
        return *reader->at++;
    }
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte is the lowest");
    uint64_t word;
    memcpy(&word, reader->at, sizeof word);
    uint64_t last_bytes = ~word & UINT64_C(0x8080808080808080);
    word &= (last_bytes ^ (last_bytes - 1)) & UINT64_C(0x7f7f7f7f7f7f7f7f);
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    word = (word & UINT64_C(0x000000000fffffff)) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
    if (last_bytes == 0) {
        reader->at += 9;
        return word | (uint64_t)reader->at[-1] << 56; // The ninth byte holds eight bits.
    }
    reader->at += (__builtin_ctzll(last_bytes) + 1) / 8;
    return word;
}

__attribute__((always_inline)) static inline uint64_t
field_integer(struct field_reader *reader, bool compressed, ptrdiff_t width) {
    return compressed ? field_varint(reader) : field_fixed(reader, width);
}

static inline void field_skip_string(struct field_reader *reader, bool compressed) {
    enum {
        NULL_STRING,
        EMPTY,
        POOLED,
        UTF8,
        CHARS,
        LATIN1
    };
    uint64_t encoding = field_fixed(reader, 1);
    if (encoding == POOLED) {
        field_integer(reader, compressed, 8);
    } else if (encoding > LATIN1) {
        field_fail(reader);
    } else if (encoding > POOLED) {
        uint64_t length = field_integer(reader, compressed, 4);
        for (; length > 0 && reader->at <= reader->end; length--) {
            field_integer(reader, compressed && encoding == CHARS, encoding == CHARS ? 2 : 1);
        }
    }
}

__attribute__((always_inline)) static inline uint64_t
field_bits(struct field_reader *reader, enum correlate_encoding encoding, bool compressed) {
    static const uint8_t widths[] = {[CORRELATE_FIXED_1] = 1, [CORRELATE_FIXED_2] = 2,
                                     [CORRELATE_FIXED_4] = 4, [CORRELATE_FIXED_8] = 8,
                                     [CORRELATE_FLOAT] = 4,   [CORRELATE_DOUBLE] = 8};
    if (encoding == CORRELATE_VARINT) {
        return field_varint(reader);
    }
    if (encoding == CORRELATE_STRING) {
        struct field_reader copy = *reader; // So that `reader` itself can stay in registers.
        field_skip_string(&copy, compressed);
        reader->at = copy.at;
        return 0;
    }
    return field_fixed(reader, widths[encoding]);
}

static inline double field_number(uint64_t bits, enum correlate_encoding encoding) {
    if (encoding == CORRELATE_FLOAT) {
        return (union {
                   uint32_t bits;
                   float value;
               }){.bits = (uint32_t)bits}
            .value;
    }
    if (encoding == CORRELATE_DOUBLE) {
        return (union {
                   uint64_t bits;
                   double value;
               }){.bits = bits}
            .value;
    }
    return (double)(int64_t)bits;
}

#endif
