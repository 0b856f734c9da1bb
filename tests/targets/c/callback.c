// A library that calls back from a static function. Builds differ in its name and its frame.
#ifndef INNER
#define INNER hidden
#endif
#ifndef FRAME_SIZE
#define FRAME_SIZE 200
#endif

static __attribute__((noinline)) void INNER(void (*callback)(void)) {
    char frame[FRAME_SIZE];
    __asm__ volatile("" : : "r"(frame) : "memory");
    callback();
    __asm__ volatile("" ::: "memory");
}

void call_back(void (*callback)(void)) {
    INNER(callback);
    __asm__ volatile("" ::: "memory");
}
