// Known leaks, for every platform: portable PLUGIN [AGENT]. With AGENT, it loads the agent itself,
// after its threads have started; without, the agent is preloaded.
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 4,
    ROUNDS = 100
};

static pthread_barrier_t recording;
static int (*agent_command)(const char *, int, char *, size_t);
void *volatile kept;

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

static void tell_agent(const char *request) {
    static char reply[16384];
    require(!agent_command || !agent_command(request, -1, reply, sizeof reply), reply);
}

__attribute__((noinline)) void leak_each_way(void) {
    void *aligned = NULL;
    kept = malloc(1001);
    kept = calloc(1, 1003);
    kept = realloc(malloc(7), 1007);
    kept = aligned_alloc(64, 1088);
    require(!posix_memalign(&aligned, 64, 1009), "posix_memalign failed");
    kept = aligned;
}

__attribute__((noinline)) void churn(void) {
    for (int i = 0; i < 20; i++) {
        void *volatile block = malloc(5000 + i);
        free(block);
    }
}

static void *work(void *unused) {
    pthread_barrier_wait(&recording);
    for (int i = 0; i < ROUNDS; i++) {
        leak_each_way();
        churn();
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&recording, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, work, NULL);
    }
    if (argc > 2) {
        void *agent = dlopen(argv[2], RTLD_NOW);
        require(agent != NULL, dlerror());
        agent_command = dlsym(agent, "jfr_recorder_command");
    }
    tell_agent("start nativemem=0,file=out.jfr");
    pthread_barrier_wait(&recording);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }

    void *plugin = dlopen(argv[1], RTLD_NOW);
    require(plugin != NULL, dlerror());
    void *(*plugin_leak)(void) = dlsym(plugin, "plugin_leak");
    kept = plugin_leak();

    volatile size_t too_much = (size_t)-1 / 2;
    errno = 0;
    require(!malloc(too_much) && errno == ENOMEM, "errno was changed");
    tell_agent("stop");
    return 0;
}
