// Patches functions that begin in awkward ways, and prints what became of each. With an argument,
// it prints the length of each x86-64 instruction that the input gives in hex.
#include "detour/entries.h"
#include "detour/stubs.h"
#include "detour/x86_decode.h"
#include "freeze/freeze.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

typedef long function(long);

// Each that can be moved gives its argument plus 40, and 7 for 0 if it branches.
// clang-format off
#ifdef __x86_64__
#define PROLOGUES(X) \
    X(plain, "push %rbx; mov %rdi, %rbx; lea 40(%rbx), %rax; pop %rbx; ret") \
    X(landing_pad, "endbr64; lea 20(%rdi), %rax; add $20, %rax; ret") \
    X(other_landing_pad, "endbr64; jmp 1f; 1: lea 40(%rdi), %rax; ret") \
    X(relative_data, "mov forty(%rip), %rax; add %rdi, %rax; ret") \
    X(branch, "test %rdi, %rdi; jz 1f; lea 40(%rdi), %rax; ret; 1: mov $7, %eax; ret") \
    X(jump, "{disp32} jmp 1f; 1: lea 40(%rdi), %rax; ret") \
    X(too_short, "ret") \
    X(early_call, "push %rbx; call 1f; pop %rbx; ret; 1: lea 40(%rdi), %rax; ret") \
    X(call_by_slot, "push %rbx; call *adder(%rip); pop %rbx; ret") \
    X(call, "call *%rax; nop; nop; nop; ret") \
    X(breakpoint, "endbr64; int3; lea 40(%rdi), %rax; ret") \
    X(loop, "xor %eax, %eax; 1: inc %eax; dec %edi; jnz 1b; ret")
#else
#define PROLOGUES(X) \
    X(plain, "stp x29, x30, [sp, #-16]!\n add x0, x0, #40\n ldp x29, x30, [sp], #16\n ret") \
    X(landing_pad, "hint #34\n add x0, x0, #40\n ret") \
    X(other_landing_pad, "hint #25\n add x0, x0, #40\n hint #29\n ret") \
    X(relative_data, "adrp x1, forty\n ldr x1, [x1, :lo12:forty]\n add x0, x0, x1\n ret") \
    X(branch, "cbz x0, 1f\n add x0, x0, #40\n ret\n 1: mov x0, #7\n ret") \
    X(jump, "b 1f\n nop\n 1: add x0, x0, #40\n ret") \
    X(too_short, "") \
    X(early_call, "str x30, [sp, #-16]!\n bl 1f\n ldr x30, [sp], #16\n ret\n 1: add x0, x0, #40\n ret") \
    X(call_by_slot, "adrp x1, adder\n ldr x1, [x1, :lo12:adder]\n br x1") \
    X(call, "bl 1f\n 1: ret") \
    X(breakpoint, "brk #5\n ret") \
    X(loop, "1: subs x0, x0, #1\n b.ne 1b\n ret")
#endif
// clang-format on

__attribute__((used)) long forty = 40;

static long add_forty(long argument) {
    return argument + forty;
}

__attribute__((used)) function *adder = add_forty;

#define DEFINE(name, code)                                                                         \
    extern const char name##_start[], name##_end[];                                                \
    __asm__(".text\n.p2align 4\n" #name "_start:\n" code "\n" #name "_end:\n");
PROLOGUES(DEFINE)

// This program has one thread. An emulator adds one of its own, which cannot be traced.
int freeze_and_run(struct freezer *freezer, frozen_work *work, void *context) {
    (void)freezer;
    work(NULL, 0, context);
    return 0;
}

bool frozen_thread_move(const struct frozen_thread *thread, uintptr_t pc) {
    return thread->pc == pc;
}

bool freezer_open(struct freezer *freezer) {
    *freezer = (struct freezer){0};
    return true;
}

void freezer_close(struct freezer *freezer) {
    (void)freezer;
}

enum {
    TAG = 1000
};

static long hook(long argument, long b, long c, long d, function *original, unsigned tag) {
    (void)(b + c + d);
    return tag + original(argument);
}

static void try_prologue(const char *name, const char *start, const char *end) {
    struct span code = {(uintptr_t)start, (uintptr_t)end};
    struct entries entries = {code, PROT_READ | PROT_EXEC, stubs_map(code, 1), 1};
    struct detour detour = {code.start, code.end - code.start, (uintptr_t)hook, TAG};
    const char *refusal = prologue_plan(entries.stubs, detour);
    if (refusal) {
        printf("%s: %s\n", name, refusal);
        return;
    }
    function *patched = (function *)(uintptr_t)start;
    if (!stubs_make_executable(entries.stubs, 1) || entries_write(&entries, ENTRIES_INSTALL) != 0) {
        exit(1);
    }
    printf("%s: %ld %ld", name, patched(2), patched(0));
    entries_write(&entries, ENTRIES_REMOVE);
    printf(" %ld\n", patched(2));
}

static void print_lengths(void) {
    for (char hex[64]; scanf("%63s", hex) == 1;) {
        uint8_t code[64] = {0};
        for (size_t i = 0; sscanf(hex + 2 * i, "%2hhx", &code[i]) == 1; i++) {
        }
        struct cursor in = cursor_over(code, sizeof code);
        struct x86_instruction instruction;
        bool is_known = x86_decode(&in, &instruction);
        printf("%d %d\n", is_known ? instruction.length : 0, instruction.displacement_at != 0);
    }
}

int main(int count, char **arguments) {
    (void)arguments;
    if (count > 1) {
        print_lengths();
        return 0;
    }
#define TRY(name, code) try_prologue(#name, name##_start, name##_end);
    PROLOGUES(TRY)
    return 0;
}
