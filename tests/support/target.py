"""A running program that a test talks to by lines."""

import contextlib
import queue
import subprocess
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from tests.support.commands import TIMEOUT, command_words, environment


class Target:
    """Standard output and error are read together. Leaving a `with` block kills the program."""

    def __init__(
        self, command: Sequence[object], *, env: Mapping[str, object] | None = None, **options: Any
    ) -> None:
        self.process = subprocess.Popen(
            command_words(command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=environment(env),
            **options,
        )
        self.pid = self.process.pid
        self.lines: list[str] = []
        self._unread: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def output(self) -> str:
        """All that the program has printed so far."""
        return "\n".join(self.lines)

    def wait_for(self, text: str, timeout: float = TIMEOUT) -> str:
        """Return the next line that holds `text`; fail if the program ends or goes silent."""
        try:
            while (line := self._unread.get(timeout=timeout)) is not None:
                if text in line:
                    return line
            self._unread.put(None)
            fate = f"ended with status {self.process.wait(timeout)}"
        except queue.Empty:
            fate = f"was silent for {timeout} s"
        raise AssertionError(f"the program {fate} before {text!r}:\n{self.output[-8000:]}")

    def send(self, line: str = "") -> None:
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def ask(self, line: str, answer: str) -> str:
        self.send(line)
        return self.wait_for(answer)

    def finish(self, status: int | None = 0, timeout: float = TIMEOUT) -> int:
        """Close standard input, wait for the exit, and require `status` (None accepts any)."""
        self._close_input()
        actual = self.process.wait(timeout)
        self._reader.join(timeout)
        if status is not None and actual != status:
            raise AssertionError(f"exited with {actual}, not {status}:\n{self.output[-8000:]}")
        return actual

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self._close_input()

    def __enter__(self) -> "Target":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def _close_input(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()

    def _read(self) -> None:
        with self.process.stdout as stream:
            for line in stream:
                self.lines.append(line.rstrip("\n"))
                self._unread.put(self.lines[-1])
        self._unread.put(None)
