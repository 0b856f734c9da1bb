"""Reads heap profiles with `go tool pprof` and jemalloc's `jeprof`."""

import re
from pathlib import Path

from tests.support.commands import run
from tests.support.skips import require_program


def pprof_text(profile: Path, *options: str) -> str:
    return run([require_program("go"), "tool", "pprof", *options, profile]).stdout


def pprof_total(profile: Path, sample_type: str) -> int:
    unit = ["-unit=B"] if sample_type.endswith("space") else []
    text = pprof_text(profile, "-top", f"-sample_index={sample_type}", *unit)
    return int(re.search(r"of (\d+)B? total", text)[1])


def jeprof_text(profile: Path, *options: str) -> str:
    return run([require_program("jeprof"), "--text", "--show_bytes", *options, profile]).stdout


def jeprof_total(profile: Path, sample_type: str) -> int:
    return int(re.search(r"Total: (\d+)", jeprof_text(profile, f"--{sample_type}"))[1])
