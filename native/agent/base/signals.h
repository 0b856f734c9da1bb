// Keeps signals from the calling thread for a moment, so that no handler suspends it while others
// depend on it. Any thread, also inside a hook. Calls nest, and keep errno.
#pragma once

void signals_put_off(void);
void signals_let_in(void);
// For the agent's own threads, which take no signals anyway, and so are spared the system calls.
void signals_are_off_for_good(void);
