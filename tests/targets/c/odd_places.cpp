// Allocates where profilers tend to crash or hang, and leaves the file to be finished at exit.
#include "scenario.h"

#include <atomic>
#include <new>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

void *volatile kept;
static std::atomic<bool> is_done;

static void in_thread(void *(*run)(void *), size_t stack_size = 1 << 20) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, run, NULL) == 0);
    pthread_join(thread, NULL);
}

struct AllocatesAtThreadExit {
    ~AllocatesAtThreadExit() {
        kept = malloc(2001);
    }
};

static void *with_destructors(void *) {
    static thread_local AllocatesAtThreadExit object;
    static pthread_key_t key;
    pthread_key_create(&key, [](void *) { kept = malloc(2003); });
    pthread_setspecific(key, &object);
    return NULL;
}

static void *with_signal(void *) {
    static char own_stack[1 << 16];
    stack_t stack = {own_stack, 0, sizeof own_stack};
    sigaltstack(&stack, NULL);
    struct sigaction action = {};
    action.sa_handler = [](int) { kept = malloc(2005); };
    action.sa_flags = SA_ONSTACK;
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    return NULL;
}

// malloc is no cancellation point, with or without the agent.
static void *with_cancellation_pending(void *) {
    pthread_cancel(pthread_self());
    kept = malloc(2007);
    kept = malloc(2009);
    pthread_testcancel();
    abort();
}

static void after_an_exception() {
    try {
        kept = operator new[](SIZE_MAX / 2 - 4096);
        abort();
    } catch (const std::bad_alloc &) {
        kept = malloc(2013);
    }
}

static void *churn(void *) {
    while (!is_done) {
        free(malloc(4096));
        usleep(10);
    }
    return NULL;
}

// Children are born while other threads hold the agent's locks.
static void fork_children() {
    void *parents = malloc(2015);
    pthread_t threads[3];
    for (pthread_t &thread : threads) {
        pthread_create(&thread, NULL, churn, NULL);
    }
    for (int i = 0; i < 60; i++) {
        pid_t child = i % 3 == 2 ? vfork() : fork();
        if (child == 0 && i % 3 != 2) {
            free(parents);
            kept = malloc(2999);
            CHECK(dlopen("libz.so.1", RTLD_NOW) != NULL);
        }
        if (child == 0) {
            i % 3 == 0 ? exit(0) : _exit(0);
        }
        int status = -1;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    is_done = true;
    for (pthread_t thread : threads) {
        pthread_join(thread, NULL);
    }
}

int main() {
    start_recording();
    in_thread(with_destructors);
    in_thread(with_signal);
    in_thread(with_cancellation_pending);
    in_thread([](void *) { return kept = malloc(2011); }, PTHREAD_STACK_MIN);
    after_an_exception();
    fork_children();
    atexit([] { kept = malloc(2017); });
}
