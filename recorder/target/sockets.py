"""Connects to a Unix socket of another process, and to no impostor."""

import functools
import os
import socket
import stat
import struct

from recorder.target.owner import as_owner
from recorder.target.process import Process

_CREDENTIALS = struct.Struct("iII")
_CONNECT_TIMEOUT = struct.pack("ll", 5, 0)


def connect(process: Process, folder: int, name: str) -> socket.socket | None:
    """A connection, if `name` is a socket on which that very process listens."""
    try:
        node = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    except OSError:
        return None
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    try:
        found = os.fstat(node)
        if stat.S_ISSOCK(found.st_mode) and found.st_uid in (process.uid, 0):
            # Python's own timeout would fail at once on a full backlog; this one waits.
            connection.settimeout(None)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, _CONNECT_TIMEOUT)
            reach = functools.partial(connection.connect, f"/proc/self/fd/{node}")
            if found.st_uid == process.uid:
                as_owner(process, reach)
            else:
                reach()  # The process made the socket as root, and has given that up since.
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            if _CREDENTIALS.unpack(peer)[0] == process.pid:
                return connection
    except OSError:
        pass  # Left behind by a process that was killed.
    finally:
        os.close(node)
    connection.close()
    return None
