#include "options/borrowed.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "base/failure.h"
#include "options/option_table.h"

#include <string.h>
#include <strings.h>

#define AT(field) offsetof(struct options, field)

static const struct option same_options[] = {
    {"start", FORM_IMPLIED, 0, 0, 0, "no value"},
    {"jfr", FORM_IMPLIED, 0, 0, 0, "no value"},
    {"event", FORM_EVENT, 0, 0, 0, "only nativemem here; async-profiler records the other events"},
    {"loop", FORM_TIME, AT(rotate_period), 100 * MILLISECOND, INT64_MAX,
     "a length of time such as 30s, 5m or 1h, and no time of day"},
    {"timeout", FORM_TIME, AT(duration), MILLISECOND, INT64_MAX,
     "a length of time such as 30s, 5m or 1h, and no time of day"},
    {"jstackdepth", FORM_COUNT, AT(depth), 1, 1 << 16, "a number of frames from 1 to 65536"},
};

// Each name has a space on either side.
static const struct {
    const char *names, *advice;
} refused[] = {
    {" stop dump status ", "use recorder stop, dump or status"},
    {" collapsed flamegraph tree traces flat otlp samples total simple dot norm sig ann lib title "
     "minwidth reverse inverted ",
     "the agent writes only JFR, from which jfr-read --leaks makes --html, --flame or --collapsed"},
    {" cpu wall alloc tlab live lock nativelock proc all ",
     "this agent records only native memory"},
    {" interval ", "write nativemem=SIZE"},
    {" chunktime ", "write rotate=TIME"},
    {" include exclude ", "choose stacks afterwards, with jfr-read --include or --exclude"},
    {" threads ", "threads are always recorded; see jfr-read --group-by thread"},
    {" resume check metrics meminfo list version jfropts jfrsync ratelimit signal features log "
     "loglevel quiet fdtransfer filter sched record-cpu nobatch alluser clock target-cpu mcache "
     "begin end nostop ttsp server ",
     "leave it out"},
};

static const char *const other_formats[] = {".html", ".htm", ".svg", ".collapsed", ".folded"};

const struct option *borrowed_option(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(same_options); i++) {
        if (option_is_named(&same_options[i], name, length)) {
            return &same_options[i];
        }
    }
    return NULL;
}

static bool is_listed(const char *names, const char *name, size_t length) {
    for (const char *at = names; at[1] != '\0'; at = strchr(at + 1, ' ')) {
        if (strncmp(at + 1, name, length) == 0 && at[1 + length] == ' ') {
            return true;
        }
    }
    return false;
}

bool borrowed_allows_name(const char *name, size_t length, struct failure *failure) {
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        if (is_listed(refused[i].names, name, length)) {
            return fail(failure, "'%.*s' is an option of async-profiler that has no equal here; %s",
                        (int)length, name, refused[i].advice);
        }
    }
    return true;
}

bool borrowed_allows_file(const char *file, struct failure *failure) {
    const char *ending = strrchr(file, '.');
    for (size_t i = 0; ending != NULL && i < COUNT_OF(other_formats); i++) {
        if (strcasecmp(ending, other_formats[i]) == 0) {
            return fail(failure,
                        "%.700s would hold JFR, which is all that the agent writes; name it .jfr, "
                        "and convert it with jfr-read --leaks and --html, --flame or --collapsed",
                        file);
        }
    }
    return true;
}
