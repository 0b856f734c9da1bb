#include "output/file_name.h"

#include "base/clock.h"

#include <limits.h>
#include <stdio.h>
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

bool file_name_expand(char *out, const char *pattern) {
    size_t length = 0;
    char folder[PATH_MAX - 1];
    if (*pattern != '/' && getcwd(folder, sizeof folder) != NULL) {
        length = (size_t)snprintf(out, PATH_MAX, "%s/", strcmp(folder, "/") != 0 ? folder : "");
    }
    for (; *pattern != '\0'; pattern++) {
        char piece[32] = {*pattern};
        if (pattern[0] == '%' && pattern[1] != '\0' && strchr("pt%", pattern[1]) != NULL) {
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
