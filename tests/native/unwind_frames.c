// Walks one kind of frame, named on the command line, and prints the stack.
#include "unwind_harness.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

static volatile size_t some_size = 100;

static KEEP void inner(void) {
    print_stack();
    NO_TAIL_CALL();
}

static KEEP void plain(void) {
    inner();
    NO_TAIL_CALL();
}

static KEEP void huge_frame(void) {
    char bytes[300000];
    __asm__ volatile("" : : "r"(bytes) : "memory");
    inner();
    NO_TAIL_CALL();
}

// gcc describes a frame that is both realigned and of varying size with expressions.
static KEEP void realigned(void) {
    _Alignas(256) char aligned[256];
    __asm__ volatile("" : : "r"(aligned), "r"(alloca(some_size)) : "memory");
    inner();
    NO_TAIL_CALL();
}

static KEEP _Noreturn void leave(void) {
    inner();
    exit(0);
}

// Its return address is the first byte after it.
static KEEP void ends_in_call(void) {
    leave();
}

static KEEP void *thread_main(void *unused) {
    inner();
    NO_TAIL_CALL();
    return unused;
}

static KEEP void thread(void) {
    pthread_t id;
    REQUIRE(pthread_create(&id, NULL, thread_main, NULL) == 0 && pthread_join(id, NULL) == 0);
}

static KEEP void handler(int signal) {
    (void)signal;
    inner();
    exit(0);
}

// Stopped at its first instruction, with no frame of its own.
static KEEP void faulting_leaf(volatile int *nowhere) {
    *nowhere = 0;
}

static void (*volatile opaque_leaf)(volatile int *) = faulting_leaf;

static KEEP void fault(void) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    REQUIRE(sigaction(SIGSEGV, &action, NULL) == 0);
    opaque_leaf(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    NO_TAIL_CALL();
}

static KEEP void signal_stack(void) {
    static char stack[1 << 18];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    fault();
    NO_TAIL_CALL();
}

#ifdef __GLIBC__
static KEEP void coroutine(void) {
    static char stack[1 << 18];
    static ucontext_t before, context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    context.uc_link = &before;
    makecontext(&context, plain, 0);
    swapcontext(&before, &context);
}

static _Unwind_Reason_Code add_pc(struct _Unwind_Context *context, void *pointer) {
    struct trace *trace = pointer;
    trace->pcs[trace->count++] = _Unwind_GetIP(context);
    return trace->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static volatile sig_atomic_t agreed;

// From the stopped frame on. The other unwinder also lists the trampoline and a final 0.
static void compare_with_libgcc(int signal) {
    (void)signal;
    struct trace ours;
    struct trace theirs = {0};
    trace_here(&ours);
    _Unwind_Backtrace(add_pc, &theirs);
    REQUIRE(ours.end == UNWIND_OUTERMOST && theirs.count == ours.count + 1);
    REQUIRE(memcmp(ours.pcs + 2, theirs.pcs + 2, (ours.count - 2) * sizeof *ours.pcs) == 0);
    agreed++;
}

static int compare_texts(const void *first, const void *second) {
    return strcmp(first, second);
}

// Stops libc at arbitrary instructions: in prologues, PLT stubs and the vDSO too.
static KEEP void anywhere(void) {
    struct trace first = {0};
    _Unwind_Backtrace(add_pc, &first);
    signal(SIGALRM, compare_with_libgcc);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    while (agreed < 2000) {
        char numbers[16][32];
        for (int i = 0; i < 16; i++) {
            struct timespec now;
            clock_gettime(CLOCK_MONOTONIC, &now);
            snprintf(numbers[i], sizeof numbers[i], "%g", (double)now.tv_nsec / 7);
        }
        qsort(numbers, 16, sizeof *numbers, compare_texts);
    }
    signal(SIGALRM, SIG_IGN);
    puts("agreed");
}
#endif

// Real code addresses with stack and frame pointers of all sorts, over a stack full of the same.
static KEEP void garbage(void) {
    uintptr_t junk[512];
    uintptr_t guard = (uintptr_t)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uintptr_t near[] = {(uintptr_t)junk, (uintptr_t)plain,  (uintptr_t)qsort, 0,
                              guard,           UINTPTR_MAX - 4096};
    size_t frames = 0;
    srand(1);
    for (int round = 0; round < 1500; round++) {
        for (size_t i = 0; i < 512; i++) {
            junk[i] = near[rand() % 6] + (uintptr_t)(rand() % 4096 & (i % 2 ? ~0 : ~7));
        }
        struct trace trace;
        trace_from((struct registers){junk[1], junk[2], junk[4]}, &trace);
        frames += trace.count;
    }
    puts(frames > 300 ? "survived" : "walked too little");
}

int main(int count, char **arguments) {
#define SCENARIO(name)                                                                             \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(plain),     SCENARIO(huge_frame), SCENARIO(realigned),    SCENARIO(ends_in_call),
        SCENARIO(thread),    SCENARIO(fault),      SCENARIO(signal_stack), SCENARIO(garbage),
#ifdef __GLIBC__
        SCENARIO(coroutine), SCENARIO(anywhere),
#endif
    };
    method = count > 2 ? UNWIND_BY_FRAME_POINTER : UNWIND_BY_EH_FRAME;
    modules_refresh();
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
