// probe_read on a page that comes and goes, under a filter that refuses process_vm_readv.
#include "base/probe.h"

#include <assert.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
    SIZE = 1 << 17,
    READS = 2000
};

static char copy[SIZE];
static atomic_bool is_done;

static void refuse_kernel_copy(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    int error = prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
    assert(error == 0);
}

static void *flicker(void *pages) {
    while (!is_done) {
        mprotect(pages, SIZE, PROT_NONE);
        mprotect(pages, SIZE, PROT_READ);
    }
    return NULL;
}

int main(void) {
    refuse_kernel_copy();
    char *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < SIZE; i++) {
        pages[i] = (char)(i % 251);
    }
    assert(probe_read(copy, (uintptr_t)pages + 3, SIZE - 3));
    assert(memcmp(copy, pages + 3, SIZE - 3) == 0);
    assert(!probe_read(copy, 8, 8));

    pthread_t thread;
    pthread_create(&thread, NULL, flicker, pages);
    for (int i = 0; i < READS; i++) {
        probe_read(copy, (uintptr_t)pages, SIZE);
    }
    is_done = true;
    pthread_join(thread, NULL);
    puts("ok");
    return 0;
}
