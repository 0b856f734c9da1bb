// Boehm's collector, while another thread maps. It maps its own pages with the world stopped.
#define GC_THREADS
#include <gc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

static atomic_int is_over;

static void use_mapping(void) {
    munmap(mmap(NULL, 1 << 16, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1 << 16);
}

static void *keep_mapping(void *unused) {
    while (!is_over) {
        use_mapping();
    }
    return unused;
}

// Boehm does so only when its tables grow, which is too seldom for a test.
static void map_while_stopped(GC_EventType event) {
    if (event == GC_EVENT_MARK_START) {
        use_mapping();
    }
}

int main(void) {
    GC_INIT();
    GC_set_on_collection_event(map_while_stopped);
    pthread_t thread;
    pthread_create(&thread, NULL, keep_mapping, NULL);
    for (int i = 0; i < 300; i++) {
        GC_MALLOC(1 << 18);
        GC_gcollect();
    }
    is_over = 1;
    pthread_join(thread, NULL);
    puts("collected");
}
