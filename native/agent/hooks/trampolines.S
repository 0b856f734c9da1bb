// The two things that hooks need and C cannot promise: a tail call, and a frame with a personality.

.macro begin name
    .text
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

#define PC_RELATIVE_INT32 0x1b

// hook_dlsym asks before_dlsym (loader.c), which answers with two words: a result of its own, or
// else the real dlsym. That one finds its scope by its return address, so it is entered by a jump.
// So is the real vfork, since its child would overwrite the frame of any function around it.

#if defined(__x86_64__)

begin hook_dlsym
    endbr64
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    mov 24(%rsp), %rdx
    call before_dlsym
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    test %rax, %rax
    jnz 1f
    jmp *%rdx
1:  ret
end hook_dlsym

begin hook_vfork
    endbr64
    sub $8, %rsp
    .cfi_adjust_cfa_offset 8
    call before_vfork
    add $8, %rsp
    .cfi_adjust_cfa_offset -8
    jmp *%rax
end hook_vfork

begin call_that_may_throw
    .cfi_personality PC_RELATIVE_INT32, leave_guard_on_unwind
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    call *%r8
    pop %rbp
    .cfi_adjust_cfa_offset -8
    .cfi_restore %rbp
    ret
end call_that_may_throw

#elif defined(__aarch64__)

begin hook_dlsym
    stp x29, x30, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    stp x0, x1, [sp, #16]
    mov x2, x30
    bl before_dlsym
    mov x17, x0
    mov x16, x1
    ldp x0, x1, [sp, #16]
    ldp x29, x30, [sp], #32
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    cbnz x17, 1f
    br x16
1:  mov x0, x17
    ret
end hook_dlsym

begin hook_vfork
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    bl before_vfork
    mov x16, x0
    ldp x29, x30, [sp], #16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x16
end hook_vfork

begin call_that_may_throw
    .cfi_personality PC_RELATIVE_INT32, leave_guard_on_unwind
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    blr x4
    ldp x29, x30, [sp], #16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    ret
end call_that_may_throw

#else
#error "The agent builds for x86-64 and aarch64."
#endif

    .section .note.GNU-stack, "", %progbits
