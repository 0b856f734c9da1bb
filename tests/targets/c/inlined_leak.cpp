// Leaks 100 blocks of 1,009 bytes through two inlined functions. Tests find lines by their marks.
#include <stdlib.h>

void *volatile last_block;

namespace store {

__attribute__((always_inline)) inline void grab(size_t size) {
    void *block = malloc(size); // mark: grab
    last_block = block;
}

template <typename Item> __attribute__((always_inline)) inline void reserve(int count) {
    grab(count * sizeof(Item)); // mark: reserve
}

__attribute__((noinline)) void fill(int count) {
    reserve<char>(count); // mark: fill
}

} // namespace store

int main() {
    for (int block = 0; block < 100; block++) {
        store::fill(1009); // mark: main
    }
}
