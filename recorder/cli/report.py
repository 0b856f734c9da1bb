"""Prints the report on a recording that was just made."""

from pathlib import Path


def print_report(path: Path, *, leaks: bool = True) -> None:
    """Exactly what `jfr-read` prints, since it is that command."""
    from jfr.cli.command import build_command

    view = "--leaks" if leaks else "--allocs"
    build_command().main([str(path), view], prog_name="jfr-read", standalone_mode=False)
