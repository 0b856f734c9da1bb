// Walks through builds of callback.c while they come and go. The arguments are a little script.
#include "base/memory.h"
#include "base/notice.h"
#include "unwind_harness.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
long __real_syscall(long number, ...);

// The loader makes and frees a library's name under the lock that dl_iterate_phdr takes too, but
// TSan cannot see that lock.
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void) {
    return "race:ld-linux\n";
}

// TSan has to see the agent's raw mappings come and go, or it takes a reused address for a race.
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_mmap) {
        return (long)mmap((void *)a, (size_t)b, (int)c, (int)d, (int)e, f);
    }
    return number == SYS_munmap ? munmap((void *)a, (size_t)b)
                                : __real_syscall(number, a, b, c, d, e, f);
}
#endif

typedef void caller(void (*callback)(void));

static void *load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library != NULL);
    return library;
}

static KEEP void call(void *library, void (*callback)(void)) {
    ((caller *)dlsym(library, "call_back"))(callback);
    NO_TAIL_CALL();
}

static _Thread_local const char *expected_frame;

static KEEP void check_stack(void) {
    struct trace trace;
    trace_here(&trace);
    REQUIRE(trace.end == UNWIND_OUTERMOST);
    REQUIRE(strcmp(trace.frames[2], expected_frame) == 0);
}

// The argument is a library's path, which ends in libNAME.so for a static function NAME.
static void *churn(void *path) {
    char expected[TEXT_SIZE];
    const char *file = strrchr(path, '/') + 1;
    snprintf(expected, sizeof expected, "%s:%.*s", file, (int)strlen(file) - 6, file + 3);
    expected_frame = expected;
    for (int round = 0; round < 300; round++) {
        void *library = load(path);
        modules_refresh();
        call(library, check_stack);
        call(library, check_stack);
        dlclose(library);
    }
    return NULL;
}

static void churn_all(char **paths) {
    pthread_t threads[8];
    size_t count = 0;
    for (; paths[count]; count++) {
        REQUIRE(pthread_create(&threads[count], NULL, churn, paths[count]) == 0);
    }
    while (count > 0) {
        pthread_join(threads[--count], NULL);
    }
}

// As a process that was started by that user.
static void become_nobody(void) {
    REQUIRE(geteuid() != 0 || (setgid(65534) == 0 && setuid(65534) == 0));
    prctl(PR_SET_DUMPABLE, 1);
}

int main(int count, char **words) {
    (void)count;
    void *library = NULL;
    modules_refresh();
    while (*++words) {
        const char *word = *words;
        if (strcmp(word, "load") == 0) {
            library = load(*++words);
        } else if (strcmp(word, "unload") == 0) {
            dlclose(library);
        } else if (strcmp(word, "refresh") == 0) {
            modules_refresh();
        } else if (strcmp(word, "walk") == 0) {
            call(library, print_stack);
        } else if (strcmp(word, "address") == 0) {
            printf("%p\n", dlsym(library, "call_back"));
        } else if (strcmp(word, "delete") == 0) {
            REQUIRE(unlink(*++words) == 0);
        } else if (strcmp(word, "rename") == 0) {
            REQUIRE(rename(words[1], words[2]) == 0);
            words += 2;
        } else if (strcmp(word, "chdir") == 0) {
            REQUIRE(chdir(*++words) == 0);
        } else if (strcmp(word, "nobody") == 0) {
            become_nobody();
        } else if (strcmp(word, "undumpable") == 0) {
            prctl(PR_SET_DUMPABLE, 0);
        } else if (strcmp(word, "notices") == 0) {
            puts(notice_count() ? notice_at(0)->code : "none");
        } else if (strcmp(word, "release") == 0) {
            modules_release();
        } else if (strcmp(word, "memory") == 0) {
            size_t resident;
            printf("%zu\n", memory_resident(&resident) ? resident : SIZE_MAX);
        } else {
            REQUIRE(strcmp(word, "churn") == 0);
            churn_all(words + 1);
            break;
        }
    }
    return 0;
}
