// The agent's command function, for callers in the same process.
#pragma once

#include <stddef.h>

// `reply` gets one line of JSON. `fd` is -1, or the file that the request is about.
int jfr_recorder_command(const char *request, int fd, char *reply, size_t reply_size);
