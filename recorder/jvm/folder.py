"""Finds a JVM's temporary folder, which holds its attach socket. From JDK 28 a flag can move it."""

from recorder.jvm.flags import arguments_of
from recorder.jvm.perfdata import counters_file
from recorder.jvm.structs import text_flag_in_memory
from recorder.target.files import stat_inside
from recorder.target.process import Process

_FLAG = "AltTempDir"


def temporary_folder(process: Process) -> str:
    if counters := counters_file(process):
        return counters.folder
    folder = text_flag_in_memory(process, _FLAG)
    if folder is None:
        settings = (word.partition("=") for word in reversed(arguments_of(process, {})))
        folder = next((value for option, _, value in settings if option == f"-XX:{_FLAG}"), "")
    return folder if folder.startswith("/") else "/tmp"  # The JVM ignores a relative one.


def socket_name(process: Process) -> str:
    return f".java_pid{process.inner_pid}"


def has_open_socket(process: Process, folder: str) -> bool:
    """Whether the JVM listens, and its socket's file is there. Nothing is connected to."""
    name = socket_name(process)
    return stat_inside(process, f"{folder}/{name}") is not None and process.holds_socket(name)
