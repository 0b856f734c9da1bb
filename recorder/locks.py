"""Advisory locks, by which several `recorder` commands keep out of each other's way."""

import fcntl
import time

_POLL_SECONDS = 0.01


def lock_within(descriptor: int, seconds: float, *, shared: bool = False) -> bool:
    """False if another holds the lock for all that time. It is released with the descriptor."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
            continue
        except OSError:
            pass  # This file system has no locks.
        return True
