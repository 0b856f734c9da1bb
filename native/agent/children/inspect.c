#include "children/inspect.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/lines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Telling private pages from shared ones takes a walk over them all.
#define LARGEST_TO_WALK (UINT64_C(4) << 30)

// Fields of /proc/PID/stat, by their numbers in proc(5).
enum {
    FIELD_PARENT = 4,
    FIELD_GROUP,
    FIELD_SESSION,
    FIELD_FLAGS = 9,
    FIELD_THREADS = 20,
    FIELD_START = 22,
    FLAG_FORKED_WITHOUT_EXEC = 0x40,
    PATH_SIZE = 48,
};

static const char *file_of(pid_t pid, const char *name, char path[PATH_SIZE]) {
    (void)snprintf(path, PATH_SIZE, "/proc/%d/%s", pid, name);
    return path;
}

bool inspect_is_possible(void) {
    char number[16] = "";
    return readlink("/proc/self", number, sizeof number - 1) > 0 &&
           strtol(number, NULL, 10) == getpid();
}

int64_t inspect_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t inspect_tick(void) {
    return SECOND / sysconf(_SC_CLK_TCK);
}

// "PID (NAME) STATE NUMBERS...", where the name may hold any character.
bool inspect_facts(pid_t pid, struct process_facts *facts) {
    char path[PATH_SIZE];
    char text[768];
    file_read_text(file_of(pid, "stat", path), text, sizeof text);
    const char *name = strchr(text, '(');
    char *at = strrchr(text, ')');
    if (name == NULL || at == NULL || at < name || strlen(at) < strlen(") S")) {
        return false;
    }
    *facts = (struct process_facts){0};
    (void)snprintf(facts->name, sizeof facts->name, "%.*s", (int)(at - name - 1), name + 1);
    char state = at[2];
    at += strlen(") S");
    int64_t fields[FIELD_START + 1];
    for (int i = FIELD_PARENT; i <= FIELD_START; i++) {
        fields[i] = strtoll(at, &at, 10);
    }
    facts->parent = (pid_t)fields[FIELD_PARENT];
    facts->group = (pid_t)fields[FIELD_GROUP];
    facts->session = (pid_t)fields[FIELD_SESSION];
    facts->started = fields[FIELD_START] * inspect_tick();
    facts->is_zombie = state == 'Z' && fields[FIELD_THREADS] <= 1;
    facts->is_only_forked = (fields[FIELD_FLAGS] & FLAG_FORKED_WITHOUT_EXEC) != 0;
    return true;
}

bool inspect_exists(pid_t pid) {
    return syscall(SYS_tgkill, pid, pid, 0) == 0 || errno != ESRCH;
}

struct page_counts {
    uint64_t mapped, resident, of_files;
};

static struct page_counts pages_of(pid_t pid) {
    char path[PATH_SIZE];
    char text[160];
    file_read_text(file_of(pid, "statm", path), text, sizeof text);
    char *at = text;
    struct page_counts counts;
    counts.mapped = strtoull(at, &at, 10);
    counts.resident = strtoull(at, &at, 10);
    counts.of_files = strtoull(at, &at, 10);
    return counts;
}

static void take_private(char *line, void *bytes) {
    parse_labelled(line, "Private_Dirty:", bytes);
}

// Until it calls exec, the child of a vfork has this process's very address space. That of a fork
// maps few of its files' pages.
static bool is_in_our_memory(struct page_counts child) {
    struct page_counts own = pages_of(getpid());
    return child.mapped == own.mapped && child.of_files == own.of_files;
}

uint64_t inspect_size(pid_t pid, bool only_private) {
    struct page_counts counts = pages_of(pid);
    uint64_t pages = counts.resident > counts.of_files ? counts.resident - counts.of_files : 0;
    uint64_t anonymous = pages * memory_page_size();
    if (!only_private) {
        return anonymous;
    }
    char path[PATH_SIZE];
    uint64_t private = 0;
    if (anonymous <= LARGEST_TO_WALK && !is_in_our_memory(counts)) {
        lines_read(file_of(pid, "smaps_rollup", path), take_private, &private);
    }
    return private < anonymous ? private : anonymous;
}

struct listing {
    process_visitor *visit;
    void *context;
};

static void take_number(char *line, void *context) {
    const struct listing *listing = context;
    if (*line >= '0' && *line <= '9') {
        listing->visit((pid_t)strtol(line, NULL, 10), listing->context);
    }
}

void inspect_group(const struct cgroup *cgroup, process_visitor *visit, void *context) {
    char path[CGROUP_PATH_SIZE];
    if (cgroup->folder[0] != '\0') {
        lines_read(cgroup_file(cgroup, "cgroup.procs", path), take_number,
                   &(struct listing){visit, context});
    }
}

void inspect_all(process_visitor *visit, void *context) {
    names_read("/proc", take_number, &(struct listing){visit, context});
}
