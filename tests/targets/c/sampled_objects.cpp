// Makes COUNT objects by each form of new, of SIZE bytes and up, and deletes every other one.
// With OWN_NEW it replaces the plain operator, which the runtime's other forms then call.
#include "scenario.h"

#include <new>

#ifdef OWN_NEW
enum {
    HEADER = 1024
};

void *operator new(size_t size) {
    return (char *)malloc(HEADER + size) + HEADER;
}

void operator delete(void *block) noexcept {
    free((char *)block - HEADER);
}
#endif

static const std::align_val_t ALIGNMENT{64};
void *volatile kept;

int main(int, char **argv) {
    long count = atol(argv[1]);
    size_t size = atol(argv[2]);
    start_recording();
    for (long i = 0; i < count; i++) {
        void *plain = kept = operator new(size);
        void *array = kept = operator new[](size + 1);
        void *quiet = kept = operator new[](size + 2, std::nothrow);
        void *aligned = kept = operator new(size + 3, ALIGNMENT);
        operator delete(kept = operator new(0));
        if (i % 2 == 0) {
            operator delete(plain, size);
            operator delete[](array);
            operator delete[](quiet, std::nothrow);
            operator delete(aligned, ALIGNMENT);
        }
    }
    stop_recording();
}
