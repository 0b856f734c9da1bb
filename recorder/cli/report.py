"""Prints the report on a recording that was just made."""

from pathlib import Path

from recorder.cli.messages import say


def print_report(path: Path, *, leaks: bool = True) -> None:
    """What `jfr-read` prints with `--leaks`, or with `--allocs`."""
    import jfr
    from jfr.progress import Progress
    from jfr.report import text
    from jfr.report.symbols import with_symbol_notes

    def tell(line: str) -> None:
        Progress.hide()
        say(line)

    used = jfr.DebugInfo(announce=lambda file: tell(f"Reading the debug information of {file}."))
    with (
        Progress() as progress,
        jfr.open(
            path, on_damage=lambda warning: tell(f"Note: {warning}"), on_progress=progress.update
        ) as recording,
    ):
        report = (jfr.leaks if leaks else jfr.allocs)(recording, symbolizer=used)
    text.print_report(with_symbol_notes(report, used), text.TextOptions())
