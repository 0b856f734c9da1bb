// Runs its arguments under a seccomp filter that kills for ptrace.
#include "no_ptrace.h"

#include <unistd.h>

int main(int count, char **arguments) {
    forbid_ptrace();
    return count < 2 || execvp(arguments[1], arguments + 1);
}
