"""Prepares a command so that it starts with the agent inside."""

import os
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from recorder.agent.builds import build_for
from recorder.agent.options import Options
from recorder.errors import NotExecutableError, RecorderError
from recorder.output.file import Names
from recorder.programs.inspection import find_program, platform_of_file
from recorder.programs.launchers import launched_program
from recorder.target.process import Process

_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


@dataclass(frozen=True)
class Launch:
    """What `execve` takes."""

    path: str
    arguments: Sequence[str]
    environment: dict[str, str]
    is_preloaded: bool = False

    def replace_this_process(self) -> NoReturn:
        environment = dict(self.environment)
        if self.is_preloaded:
            environment["JFR_RECORDER_PID"] = str(os.getpid())
        for number in _IGNORED_BY_PYTHON:
            signal.signal(number, signal.SIG_DFL)
        try:
            os.execve(self.path, list(self.arguments), environment)
        except OSError as error:
            raise NotExecutableError(f"cannot run {self.path}: {error.strerror}") from None


def original_environment() -> dict[str, str]:
    """The environment as it was given to us: Python adds LC_CTYPE to its own under the C locale."""
    return Process.find(os.getpid()).environment()


def under_agent(
    command: Sequence[str], options: Options, output: Path | Names, *, always_preload: bool = False
) -> Launch:
    """`java` gets -agentpath, which its children do not inherit; all else gets LD_PRELOAD."""
    path = find_program(command[0])
    text = options.with_file((output if isinstance(output, Names) else Names(output)).as_pattern())
    environment = original_environment()
    is_java = os.path.basename(path) == "java" and "children" not in options.text.split(",")
    wants_agentpath = is_java and not always_preload
    recorded = launched_program(command) or path
    agent = build_for(platform_of_file(recorded, preloading=not wants_agentpath))
    if wants_agentpath and "=" not in str(agent):
        return Launch(path, [command[0], f"-agentpath:{agent}={text}", *command[1:]], environment)
    _preload(environment, agent)
    environment["JFR_RECORDER_OPTIONS"] = text
    return Launch(path, command, environment, is_preloaded=True)


def _preload(environment: dict[str, str], agent: Path) -> None:
    def append(name: str, item: object) -> None:
        environment[name] = ":".join(filter(None, [environment.get(name), str(item)]))

    # The loader's lists cannot quote. Both end at a colon, and LD_PRELOAD's also at a space.
    if set(str(agent)) & set(":;"):
        raise RecorderError(f"cannot preload {agent}: install it under a path without : or ;")
    if " " in str(agent):
        append("LD_LIBRARY_PATH", agent.parent)
        append("LD_PRELOAD", agent.name)
    else:
        append("LD_PRELOAD", agent)
