// Takes its steps from its arguments: start, stop, load PATH, unload, leak SIZE, and await TEXT,
// which waits until the agent's status holds the text.
#include "scenario.h"

#include <unistd.h>

static void await_status(const char *text) {
    for (command("status"); strstr(agent_reply, text) == NULL; command("status")) {
        usleep(10000);
    }
}

int main(int count, char **steps) {
    void *library = NULL;
    for (int i = 1; i < count; i++) {
        if (strcmp(steps[i], "start") == 0) {
            start_recording();
        } else if (strcmp(steps[i], "stop") == 0) {
            stop_recording();
        } else if (strcmp(steps[i], "load") == 0) {
            CHECK((library = dlopen(steps[++i], RTLD_NOW)) != NULL);
        } else if (strcmp(steps[i], "unload") == 0) {
            void *function = dlsym(library, "shop_leak");
            CHECK(dlclose(library) == 0 && dladdr(function, &(Dl_info){0}) == 0);
        } else if (strcmp(steps[i], "leak") == 0) {
            ((void (*)(size_t))dlsym(library, "shop_leak"))((size_t)atol(steps[++i]));
        } else {
            await_status(steps[++i]);
        }
    }
}
