// For each line "v NUMBER", "t HEX" or "e SIZE", prints in hex how output/buffer.c encodes that
// number, that text, or an event with so many bytes of fields.
#include "output/buffer.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    char line[4096];
    while (fgets(line, sizeof line, stdin) != NULL) {
        struct buffer out = {0};
        uint64_t number = strtoull(line + 2, NULL, 10);
        if (line[0] == 'v') {
            buffer_varint(&out, number);
        } else if (line[0] == 'e') {
            size_t mark = buffer_begin_event(&out, 5);
            for (uint64_t i = 0; i < number; i++) {
                buffer_byte(&out, (uint8_t)i);
            }
            buffer_end_event(&out, mark);
        } else {
            size_t length = 0;
            while (sscanf(line + 2 + 2 * length, "%2hhx", (unsigned char *)&line[length]) == 1) {
                length++;
            }
            char *text =
                malloc(length + !length); // Of the exact size, so that ASan sees an overrun.
            __builtin_memcpy(text, line, length);
            buffer_text(&out, text, length);
            free(text);
        }
        for (size_t i = 0; i < out.size; i++) {
            printf("%02x", out.bytes[i]);
        }
        putchar('\n');
        buffer_free(&out);
    }
}
