// For a program that records itself: loads the agent late, as an attach does, and commands it.
#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define NAMED __attribute__((noinline, used))

static char agent_reply[16384];

static inline int try_command(const char *request) {
    typedef int command_function(const char *, int, char *, size_t);
    static command_function *command;
    if (command == NULL) {
        void *agent = dlopen(getenv("AGENT"), RTLD_NOW);
        CHECK(agent != NULL);
        command = (command_function *)dlsym(agent, "jfr_recorder_command");
    }
    return command(request, -1, agent_reply, sizeof agent_reply);
}

static inline void command(const char *request) {
    if (try_command(request) != 0) {
        fprintf(stderr, "%s: %s", request, agent_reply);
        exit(1);
    }
}

// Later options win, so `extra` overrides the test's.
static inline void start_with(const char *extra) {
    char request[8192];
    snprintf(request, sizeof request, "start %s,%s", getenv("OPTIONS"), extra);
    command(request);
}

static inline void start_recording(void) {
    start_with("");
}

static inline void print_status(const char *request) {
    command(request);
    fputs(agent_reply, stdout);
    fflush(stdout);
}

static inline void stop_recording(void) {
    print_status("stop");
}

static inline long status_number(const char *field) {
    char key[64];
    snprintf(key, sizeof key, "\"%s\": ", field);
    command("status");
    return atol(strstr(agent_reply, key) + strlen(key));
}

static inline long resident_bytes(void) {
    long pages = 0;
    FILE *statm = fopen("/proc/self/statm", "r");
    CHECK(statm != NULL && fscanf(statm, "%*d %ld", &pages) == 1);
    fclose(statm);
    return pages * 4096;
}
