/* The C functions that `recorder` calls through cffi; the build turns this into _ffi.py. */

/* The agent. */
int jfr_recorder_command(const char *request, int fd, char *reply, size_t reply_size);

/* libc. */
long ptrace(int request, ...);
