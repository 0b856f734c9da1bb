#include "output/file_name.h"

#include "base/clock.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned days_in(unsigned year, unsigned month) {
    bool is_leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month == 2 ? 28U + is_leap_year : 30 + (month + month / 8) % 2;
}

// Not by gmtime_r, which would fix the time zone before the program has had its say.
void file_name_time_tag(char out[TIME_TAG_SIZE]) {
    uint64_t seconds = (uint64_t)(clock_start_epoch_nanos() / SECOND);
    uint64_t day = seconds / 86400;
    unsigned year = 1970;
    unsigned month = 1;
    while (day >= days_in(year, month)) {
        day -= days_in(year, month);
        year += month / 12;
        month = month % 12 + 1;
    }
    snprintf(out, TIME_TAG_SIZE, "%04u%02u%02u-%02u%02u%02u", year % 10000, month % 100,
             (unsigned)(day + 1) % 100, (unsigned)(seconds / 3600 % 24),
             (unsigned)(seconds / 60 % 60), (unsigned)(seconds % 60));
}

// If `*at` is a %n, moves it to the last character of that, and gives how many names there are.
static uint64_t take_numbering(const char **at) {
    const char *text = *at;
    if (strncmp(text, "%n", 2) != 0 || strchr(text, '/') != NULL) {
        return 0;
    }
    size_t digits = text[2] == '{' ? strspn(text + 3, "0123456789") : 0;
    bool has_most = digits > 0 && text[3 + digits] == '}';
    uint64_t most = has_most ? strtoull(text + 3, NULL, 10) : 0;
    *at += has_most ? 3 + digits : 1;
    return most > 0 ? most : UINT64_MAX;
}

uint64_t file_name_count(const char *pattern) {
    uint64_t count = 0;
    for (; *pattern != '\0' && count == 0; pattern += strncmp(pattern, "%%", 2) == 0 ? 2 : 1) {
        count = take_numbering(&pattern);
    }
    return count;
}

bool file_name_expand(char *out, const char *pattern, uint64_t number) {
    size_t length = 0;
    char folder[PATH_MAX - 1];
    if (*pattern != '/' && getcwd(folder, sizeof folder) != NULL) {
        length = (size_t)snprintf(out, PATH_MAX, "%s/", strcmp(folder, "/") != 0 ? folder : "");
    }
    for (; *pattern != '\0'; pattern++) {
        char piece[32] = {*pattern};
        uint64_t count = take_numbering(&pattern);
        if (count > 0) {
            snprintf(piece, sizeof piece, "%" PRIu64, number % count);
        } else if (pattern[0] == '%' && pattern[1] != '\0' && strchr("pt%", pattern[1]) != NULL) {
            pattern++;
            if (*pattern == 'p') {
                snprintf(piece, sizeof piece, "%d", getpid());
            } else if (*pattern == 't') {
                file_name_time_tag(piece);
            }
        }
        if (length + strlen(piece) >= PATH_MAX) {
            return false;
        }
        length += (size_t)snprintf(out + length, PATH_MAX - length, "%s", piece);
    }
    return true;
}

bool file_name_tagged(char *out, const char *path, const char *tag) {
    const char *slash = strrchr(path, '/');
    const char *base = slash != NULL ? slash + 1 : path;
    const char *dot = strrchr(base, '.');
    const char *ending = dot != NULL && dot != base ? dot : base + strlen(base);
    return snprintf(out, PATH_MAX, "%.*s.%s%s", (int)(ending - path), path, tag, ending) < PATH_MAX;
}
