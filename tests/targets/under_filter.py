"""under_filter.py CALL,CALL,... COMMAND...: runs a command that is killed for any other call.

A call written as -CALL fails instead, as on a kernel that lacks it.
"""

import ctypes
import errno
import os
import sys

KILL_PROCESS, ALLOW, FAIL_WITH = 0x80000000, 0x7FFF0000, 0x00050000

seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(ctypes.c_uint32(KILL_PROCESS)))
# Container profiles answer clone3 thus, so that the C library falls back on clone.
words = [*sys.argv[1].split(","), "-clone3"]
actions = {
    word.lstrip("-"): FAIL_WITH | errno.ENOSYS if word[0] == "-" else ALLOW for word in words
}
for name, action in actions.items():
    if (number := seccomp.seccomp_syscall_resolve_name(name.encode())) >= 0:
        assert seccomp.seccomp_rule_add(rules, ctypes.c_uint32(action), number, 0) == 0
assert seccomp.seccomp_load(rules) == 0
os.execv(sys.argv[2], sys.argv[2:])
