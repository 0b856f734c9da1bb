"""Prints the report on a recording that was just made."""

from pathlib import Path


def print_report(path: Path, *, leaks: bool = True) -> None:
    """Exactly what `jfr-read` prints, since it is that command."""
    import subprocess
    import sys

    view = "--leaks" if leaks else "--allocs"
    if status := subprocess.call([sys.executable, "-m", "jfr", str(path), view]):
        raise SystemExit(status)
