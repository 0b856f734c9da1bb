#include "process/counters.h"

#include "base/memory.h"
#include "process/lines.h"

#include <stdlib.h>

static void take_status(char *line, void *context) {
    struct counters *counters = context;
    parse_labelled(line, "VmRSS:", &counters->rss);
    parse_labelled(line, "VmHWM:", &counters->peak_rss);
    parse_labelled(line, "RssAnon:", &counters->anonymous);
    parse_labelled(line, "RssFile:", &counters->page_cache);
    parse_labelled(line, "VmSwap:", &counters->swap);
    parse_labelled(line, "VmData:", &counters->data);
    parse_labelled(line, "Threads:", &counters->threads);
}

static void take_statm(char *line, void *context) {
    struct counters *counters = context;
    uint64_t pages[3]; // Mapped, resident, and resident from files.
    for (int i = 0; i < 3; i++) {
        pages[i] = strtoull(line, &line, 10);
    }
    counters->rss = pages[1] * memory_page_size();
    counters->page_cache = pages[2] * memory_page_size();
    counters->anonymous = counters->rss - counters->page_cache;
}

bool counters_read(struct counters *counters) {
    *counters = (struct counters){0};
    // Linux before 4.5 does not split RSS in the status.
    if (proc_lines_read("status", take_status, counters) && counters->anonymous == 0) {
        proc_lines_read("statm", take_statm, counters);
    }
    return counters->rss > 0 && counters->anonymous <= counters->rss;
}
