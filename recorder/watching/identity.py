"""Tells a watched JVM from every other, also after the watcher or the machine has restarted."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from recorder.errors import RecorderError
from recorder.jvm.listing import main_of
from recorder.target.process import Process, access_error

_LONGEST_NAME = 100


@dataclass(frozen=True)
class Identity:
    pid: int
    start_ticks: int
    boot: str
    main: str
    """The main class or jar."""
    service: str
    """Equal for a JVM and the one that replaces it. A digest, since arguments hold secrets."""

    @classmethod
    def of(cls, process: Process) -> "Identity":
        try:
            folder = os.readlink(f"/proc/{process.pid}/cwd")
        except OSError as error:
            raise access_error(process.pid, error) from None
        service = hashlib.sha256(ascii((process.uid, folder, process.arguments())).encode())
        main = os.fsencode(os.path.basename(main_of(process))).decode(errors="replace")
        return cls(
            process.pid, process.start_ticks, _boot(), main[-_LONGEST_NAME:], service.hexdigest()
        )

    def find(self) -> Process | None:
        """The process, while it lives."""
        try:
            process = Process.find(self.pid)
        except RecorderError:
            return None
        return process if (process.start_ticks, _boot()) == (self.start_ticks, self.boot) else None

    def __str__(self) -> str:
        return f"{self.main} (process {self.pid})"


@cache
def _boot() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
