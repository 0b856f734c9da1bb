// C++ on a linked-in allocator that brings its own operator new and delete.
#include <cstddef>
#include <cstdint>
#include <new>

struct alignas(128) Aligned {
    char bytes[1280];
};

void *volatile sink;
volatile size_t too_much = SIZE_MAX / 4;

int main() {
    try {
        sink = new char[too_much];
    } catch (const std::bad_alloc &) {
        sink = new char[1001];
    }
    delete static_cast<Aligned *>(sink = new Aligned);
    delete[] static_cast<char *>(sink = new char[303]);
    sink = new Aligned;
    sink = nullptr;
}
