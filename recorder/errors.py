"""The errors that `recorder` raises, each with one line that names the cause and the way out."""


class RecorderError(Exception):
    """Something could not be done. The command prints the message and exits with `exit_status`."""

    exit_status = 1


class OptionError(RecorderError, ValueError):
    """An option or an argument is wrong."""

    exit_status = 2


class NotRecordingError(RecorderError):
    """The process has no recording, or has it no longer."""


class NotExecutableError(RecorderError):
    """The program to run exists, and cannot be run. The status is the shell's."""

    exit_status = 126


class ProgramNotFoundError(RecorderError):
    """The program to run does not exist. The status is the shell's."""

    exit_status = 127
