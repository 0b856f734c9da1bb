#include "output/file_name.h"

#include "base/clock.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void file_name_time_tag(char out[TIME_TAG_SIZE]) {
    time_t seconds = clock_start_epoch_nanos() / SECOND;
    struct tm parts;
    strftime(out, TIME_TAG_SIZE, "%Y%m%d-%H%M%S", gmtime_r(&seconds, &parts));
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
