// The native side of holders/Keeper.java.
#include <jni.h>
#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <vector>

namespace shop {

struct Tile {
    virtual ~Tile() = default;
    std::vector<char> pixels = std::vector<char>(20000, 7);
};

std::map<int, Tile *> tiles;
std::list<long> history;

} // namespace shop

static void *volatile sink;

#define NATIVE(type, name) extern "C" JNIEXPORT type JNICALL Java_Keeper_##name

NATIVE(jlong, inUse)(JNIEnv *, jclass) {
    struct mallinfo2 info = mallinfo2();
    return static_cast<jlong>(info.uordblks + info.hblkhd);
}

NATIVE(void, lose)(JNIEnv *, jclass, jint size) {
    char *block = static_cast<char *>(malloc(size));
    memset(block, 0, size);
    strcpy(block, "password=swordfish");
    sink = block;
    sink = nullptr;
}

NATIVE(void, cache)(JNIEnv *, jclass, jint key) {
    shop::tiles[key] = new shop::Tile;
}

NATIVE(void, remember)(JNIEnv *, jclass, jint count) {
    shop::history.resize(count);
}

NATIVE(void, map)(JNIEnv *, jclass, jint size) {
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 'x', size);
}

// They stay in glibc's fast bins, where they look as if they were in use.
NATIVE(void, discard)(JNIEnv *, jclass, jint count) {
    size_t size = count * sizeof(void *);
    void **blocks = static_cast<void **>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (int i = 0; i < count; i++) {
        blocks[i] = malloc(100);
    }
    for (int i = 0; i < count; i++) {
        free(blocks[i]);
    }
    munmap(blocks, size);
}
