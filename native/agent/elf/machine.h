// What unwinding needs to know of x86-64 and aarch64. Pure: any thread, inside a hook.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)

enum {
    DWARF_FP = 6,
    DWARF_SP = 7,
    DWARF_PC = 16
};

// The frame record is at the very top of a frame, so it also gives the caller's sp.
#define FRAME_RECORD_GIVES_SP true

// mov $SYS_rt_sigreturn, %rax; syscall
#define SIGNAL_TRAMPOLINE "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"
#define SIGNAL_CONTEXT_OFFSET 0
#define TRAMPOLINE_MAY_BE_ANYWHERE false

// Where register `number` is kept in a ucontext_t; 0 for one that is not there.
static inline uintptr_t context_offset(uint64_t number) {
    static const uint8_t slots[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    if (number >= sizeof slots) {
        return 0;
    }
    return __builtin_offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(uint64_t);
}

static inline uintptr_t strip_return_address(uintptr_t address) {
    return address;
}

#elif defined(__aarch64__)

enum {
    DWARF_FP = 29,
    DWARF_SP = 31,
    DWARF_PC = 32
};

#define FRAME_RECORD_GIVES_SP false

// mov x8, #SYS_rt_sigreturn; svc #0
#define SIGNAL_TRAMPOLINE "\x68\x11\x80\xd2\x01\x00\x00\xd4"
#define SIGNAL_CONTEXT_OFFSET sizeof(siginfo_t)
// An emulator puts it on a page of its own.
#define TRAMPOLINE_MAY_BE_ANYWHERE true

// x0 to x30, sp and pc follow each other, in DWARF's order.
static inline uintptr_t context_offset(uint64_t number) {
    if (number > DWARF_PC) {
        return 0;
    }
    return __builtin_offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uint64_t);
}

// Removes a pointer authentication code. xpaclri does nothing on a processor without them.
static inline uintptr_t strip_return_address(uintptr_t address) {
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint #7" : "+r"(link));
    return link;
}

#else
#error "only x86-64 and aarch64 are supported"
#endif
