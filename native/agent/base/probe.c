#include "base/probe.h"

#include "base/futex.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>

// Some seccomp profiles and emulators refuse process_vm_readv.
static atomic_bool kernel_copy_refused;

bool probe_readable(uintptr_t address, size_t size) {
    if (address + size < address) {
        return false;
    }
    uintptr_t page = memory_page_size();
    int other = 0;
    for (uintptr_t at = address & ~(page - 1); at < address + size; at += page) {
        // Compares a word, then wakes and moves no waiter.
        if (syscall(SYS_futex, at, FUTEX_COMPARE_AND_REQUEUE, 0, 0L, &other, 0) < 0 &&
            errno != EAGAIN) {
            return false;
        }
    }
    return true;
}

bool probe_writable(uintptr_t address) {
    // Adds 0 to the word atomically, and wakes nobody.
    const unsigned add_zero = 1U << 28;
    int other = 0;
    uintptr_t word = address & ~(uintptr_t)3;
    return syscall(SYS_futex, &other, FUTEX_MODIFY_AND_ROUSE, 0, 0L, word, add_zero) >= 0;
}

// Memory can go between a check and a copy, as when malloc trims a heap, so the kernel copies.
static bool copy_through_pipe(const int ends[2], char *out, uintptr_t address, size_t size) {
    for (size_t done = 0; done < size; done += PIPE_BUF) {
        long part = size - done < PIPE_BUF ? (long)(size - done) : PIPE_BUF;
        if (syscall(SYS_write, ends[1], address + done, part) != part ||
            syscall(SYS_read, ends[0], out + done, part) != part) {
            return false;
        }
    }
    return true;
}

bool probe_read(void *out, uintptr_t address, size_t size) {
    if (!atomic_load_explicit(&kernel_copy_refused, memory_order_relaxed)) {
        struct iovec to = {out, size};
        struct iovec from = {(void *)address, size};
        // A thread's id, since the process's own is of no use once the main thread has ended.
        long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L);
        if (copied >= 0 || errno == EFAULT) {
            return copied == (long)size;
        }
        atomic_store_explicit(&kernel_copy_refused, true, memory_order_relaxed);
    }
    int ends[2] = {-1, -1};
    if (syscall(SYS_pipe2, ends, O_CLOEXEC | O_NONBLOCK) == 0) {
        bool is_whole = copy_through_pipe(ends, out, address, size);
        syscall(SYS_close, ends[0]);
        syscall(SYS_close, ends[1]);
        return is_whole;
    }
    if (!probe_readable(address, size)) {
        return false;
    }
    memcpy(out, (const void *)address, size);
    return true;
}
