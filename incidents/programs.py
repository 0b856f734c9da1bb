"""Compiles an incident's program, and runs it."""

import contextlib
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from incidents.catalog import SOURCES, Case
from tools.cache import cached_folder
from tools.maven import fetch_jars
from tools.provision import provide_jdk

SHARED_SOURCES = (SOURCES / "Service.java", SOURCES / "Traffic.java")
LONGEST_START = 120

# A JVM that starts takes a whole core, and would starve those that are being recorded.
_ONE_START_AT_A_TIME = threading.Lock()


class ProgramError(Exception):
    """A program did not compile, did not start or did not last."""


def java_command(case: Case) -> list[str]:
    """Fetches the jars and compiles the program, unless that was done before."""
    incident = case.incident
    jdk = provide_jdk(incident.jdk)
    coordinates = incident.coordinates(case.mode)
    jars = [str(jar) for jar in fetch_jars(*coordinates)] if coordinates else []
    sources = [incident.source, *SHARED_SOURCES]

    def compile_into(folder: Path) -> None:
        options = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", os.pathsep.join(jars)]
        command = [str(jdk.tool("javac")), *options, "-d", str(folder), *map(str, sources)]
        done = subprocess.run(command, text=True, capture_output=True)
        if done.returncode:
            raise ProgramError(f"{incident.program} does not compile:\n{done.stderr}")

    classes = cached_folder(incident.program, [*sources, *jars, jdk.version], compile_into)
    class_path = os.pathsep.join([str(classes), *jars])
    return [str(jdk.java), *incident.flags, "-cp", class_path, incident.main_class, case.mode]


@contextlib.contextmanager
def running(case: Case, folder: Path) -> Iterator[int]:
    """Gives the PID once the program is at work. All its files go into `folder`."""
    java, *arguments = java_command(case)
    log = folder / "output.txt"
    with contextlib.ExitStack() as cleanup:
        with _ONE_START_AT_A_TIME:
            program = subprocess.Popen(
                [java, f"-Djava.io.tmpdir={folder}", *arguments],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=cleanup.enter_context(log.open("w")),
                stderr=subprocess.STDOUT,
            )
            cleanup.enter_context(program)
            cleanup.callback(program.kill)
            deadline = time.monotonic() + LONGEST_START
            while "ready" not in log.read_text().splitlines():
                if program.poll() is not None or time.monotonic() > deadline:
                    raise ProgramError(f"it did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.1)
        yield program.pid
        if program.poll() is not None:
            raise ProgramError(f"it ended with {program.returncode}:\n{log.read_text()[-2000:]}")
