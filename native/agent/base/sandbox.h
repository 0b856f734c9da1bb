// What a seccomp filter means for the agent. A filter may kill the process for a call that it does
// not allow, and cannot be asked beforehand. Any thread, also inside a hook.
#pragma once

#include <stdbool.h>

// Whether the calling thread is under a filter. It then makes only the calls that
// docs/agent.md lists.
bool sandbox_has_filter(void);
// Whether close_range is safe to call. systemd kills for it before version 247.
bool sandbox_knows_close_range(void);
