"""Programs whose job is to start another, which is the one that the user wants recorded."""

import os
import shutil
from collections.abc import Sequence

# These start the program as a child process.
_FORKING = {"catatonit", "docker-init", "dumb-init", "runuser", "su", "tini", "tini-static"}
# These become the program. They are often linked statically, and still pass the agent on.
_REPLACING = {"gosu", "su-exec"}


def forks_its_program(command: Sequence[str]) -> bool:
    return os.path.basename(command[0]) in _FORKING


def launched_program(command: Sequence[str]) -> str | None:
    """The file that a known launcher will run, if one of its arguments names it."""
    if os.path.basename(command[0]) not in _FORKING | _REPLACING:
        return None
    # A user may have a program's name, as postgres does. Both suit the same build of the agent.
    return next(filter(None, map(shutil.which, command[1:])), None)
