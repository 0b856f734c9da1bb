// On input c makes one round of calls, on f a flood of them, and on a newline says "done".
#include <cstdio>
#include <cstdlib>
#include <new>
#include <pthread.h>
#include <sys/mman.h>

void *volatile kept;

extern "C" __attribute__((noinline)) void make_calls() {
    void *block = malloc(1001);
    block = realloc(block, 2002);
    free(block);
    free(calloc(3, 1003));
    kept = malloc(size_t(1) << 60);
    posix_memalign(&block, 3, 1004);
    delete[] static_cast<char *>(kept = new (std::nothrow) char[1005]);
    block = mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(block, 8192, PROT_NONE);
    munmap(mremap(block, 8192, 4096, 0), 4096);
    mmap(nullptr, 4096, PROT_READ, MAP_SHARED, 999, 0);
}

int main(int argc, char **argv) {
    pthread_setname_np(pthread_self(), argc > 1 ? argv[1] : "caller");
    for (int c; (c = getchar()) != EOF;) {
        if (c == 'f') { // A flood.
            for (int i = 0; i < 30000; i++) {
                free(malloc(7));
            }
        } else if (c == 'c') {
            make_calls();
        } else if (c == '\n') {
            puts("done");
            fflush(stdout);
        }
    }
}
