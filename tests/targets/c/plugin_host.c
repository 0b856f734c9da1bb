// Loads and closes libraries around recordings. Arguments: a scenario, then libraries.
#include "scenario.h"

#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef void *allocate_function(size_t);
typedef void free_function(void *);

static void *open_library(const char *path) {
    void *library = dlopen(path, RTLD_LAZY);
    CHECK(library != NULL);
    return library;
}

static void *allocate_in(void *library, size_t size) {
    return ((allocate_function *)dlsym(library, "plugin_allocate"))(size);
}

static void free_in(void *library, void *block) {
    ((free_function *)dlsym(library, "plugin_free"))(block);
}

static void read_protections(const char *path, char *out) {
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    for (*out = '\0'; fgets(line, sizeof line, maps) != NULL;) {
        if (strstr(line, path) != NULL && strstr(line, " r--s ") == NULL) {
            strncat(out, line, strchr(line, ' ') + 6 - line);
        }
    }
    fclose(maps);
}

static uintptr_t agent_code_start, agent_code_size, start_up_callback;

static int find_agent(struct dl_phdr_info *module, size_t size, void *unused) {
    for (int i = 0; strstr(module->dlpi_name, "libjfr-recorder") && i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type == PT_LOAD && (module->dlpi_phdr[i].p_flags & PF_X)) {
            agent_code_start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
            agent_code_size = module->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

static int count_in_module(struct dl_phdr_info *module, size_t size, void *count) {
    bool is_library = module->dlpi_name[0] == '/' && !strstr(module->dlpi_name, "libjfr-recorder");
    for (int i = 0; is_library && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W)) {
            uintptr_t *words = (uintptr_t *)((module->dlpi_addr + segment->p_vaddr) & ~7UL);
            for (size_t at = 0; at < segment->p_filesz / sizeof *words; at++) {
                *(int *)count += words[at] - agent_code_start < agent_code_size &&
                                 words[at] != start_up_callback;
            }
        }
    }
    return 0;
}

static int pointers_into_agent(void) {
    int count = 0;
    start_up_callback = (uintptr_t)dlsym(RTLD_DEFAULT, "__gmon_start__"); // Called only once.
    dl_iterate_phdr(find_agent, NULL);
    dl_iterate_phdr(count_in_module, &count);
    return count;
}

static void protections(char **paths) {
    static char before[8192], now[8192];
    void *library = open_library(paths[0]);
    read_protections(paths[0], before);
    start_recording();
    read_protections(paths[0], now);
    CHECK(strcmp(before, now) == 0 && pointers_into_agent() > 0);
    allocate_in(library, 6005);
    free_in(library, malloc(6007));
    stop_recording();
    read_protections(paths[0], now);
    CHECK(strcmp(before, now) == 0 && pointers_into_agent() == 0);
    free_in(library, allocate_in(library, 6009));
}

static void closing(char **paths) {
    void *library = open_library(paths[0]);
    start_recording();
    dlclose(library);
    command("stop");
    start_recording();
    library = open_library(paths[0]);
    allocate_in(library, 6005);
    dlclose(library);
    stop_recording();
}

static atomic_bool is_done;
static atomic_long loads;

static void *load_and_close(void *path) {
    for (; !is_done; loads++) {
        void *library = open_library(path);
        free_in(library, allocate_in(library, 6005));
        dlclose(library);
    }
    return NULL;
}

static void storm(char **paths) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        pthread_create(&threads[i], NULL, load_and_close, paths[i]);
    }
    for (int cycle = 0; cycle < 20; cycle++) {
        start_recording();
        for (long until = loads + 30; loads < until;) {
            sched_yield();
        }
        is_done = cycle == 19;
        for (int i = 0; is_done && i < 3; i++) {
            pthread_join(threads[i], NULL);
        }
        is_done ? stop_recording() : command("stop");
    }
}

static void crowd(char **paths) {
    void *last = NULL;
    for (; *paths != NULL; paths++) {
        last = open_library(*paths);
    }
    long resident = resident_bytes();
    start_recording();
    allocate_in(last, 6005);
    command("dump");
    printf("%ld\n", resident_bytes() - resident);
    stop_recording();
}

int main(int argc, char **argv) {
    CHECK(argc > 2);
    (strcmp(argv[1], "protections") == 0 ? protections
     : strcmp(argv[1], "closing") == 0   ? closing
     : strcmp(argv[1], "storm") == 0     ? storm
                                         : crowd)(argv + 2);
}
