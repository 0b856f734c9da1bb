"""Acts as the user who owns another process."""

import errno
import os
from collections.abc import Callable

from recorder.target.process import Process


def as_owner(process: Process, action: Callable[[], object]) -> None:
    """Runs `action` with the process's user and group, where we may take them. Raises OSError.

    JDK 8 serves nobody else, not even root, and in a user namespace our root is a stranger.
    The change happens in a child, since this process may be somebody's application.
    """
    if os.geteuid() != 0 or (process.uid, process.gid) == (0, os.getegid()):
        action()
        return
    child = os.fork()
    if child == 0:
        code = errno.EIO
        try:
            _become(process)
            action()
            code = 0
        except OSError as error:
            code = error.errno or errno.ETIMEDOUT
        finally:
            os._exit(code)
    if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        raise OSError(code, os.strerror(code))


def _become(process: Process) -> None:
    groups = [int(group) for group in process.status()["Groups"].split()]
    try:
        os.setgroups(groups)
        os.setegid(process.gid)
        os.seteuid(process.uid)
    except PermissionError:
        pass  # A container's root may lack the capability; newer JVMs serve root as well.
