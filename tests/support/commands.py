"""Runs a command to its end: any program, or one of our two."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from tests.support.skips import require_program

RECORDER = (sys.executable, "-m", "recorder")
JFR_READ = (sys.executable, "-m", "jfr")
TIMEOUT = 240

Result = subprocess.CompletedProcess[str]


def environment(extra: Mapping[str, object] | None) -> dict[str, str]:
    return os.environ | {name: str(value) for name, value in (extra or {}).items()}


def command_words(command: Sequence[object]) -> list[str]:
    """A test that names a program which PATH lacks is skipped."""
    words = [str(word) for word in command]
    if os.sep not in words[0]:
        require_program(words[0])
    return words


def run(
    command: Sequence[object],
    *,
    status: int | None = 0,
    env: Mapping[str, object] | None = None,
    **options: Any,
) -> Result:
    """Capture the output as text, and require the exit `status` (None accepts any).

    `env` adds to this process's environment; other options go to `subprocess.run`.
    """
    words = command_words(command)
    options = {"timeout": TIMEOUT, "encoding": "utf-8", "errors": "replace"} | options
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(words, capture_output=True, env=environment(env), **options)
    if status is not None and done.returncode != status:
        raise AssertionError(
            f"{shlex.join(words)}\nexited with {done.returncode}, not {status}:\n"
            f"{done.stdout[-4000:]}{done.stderr[-8000:]}"
        )
    return done


def recorder(*arguments: object, **options: Any) -> Result:
    return run([*RECORDER, *arguments], **options)


def jfr_read(*arguments: object, **options: Any) -> Result:
    return run([*JFR_READ, *arguments], **options)


def jfr_json(*arguments: object, **options: Any) -> Any:
    """What `jfr-read ARGUMENTS --json` prints, parsed."""
    return json.loads(jfr_read(*arguments, "--json", **options).stdout)
