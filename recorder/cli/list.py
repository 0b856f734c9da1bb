"""`recorder list`: shows the JVMs on this machine."""

import dataclasses
import json

import click

from jfr.format.text import printable
from jfr.report.units import size
from recorder.cli import parameters
from recorder.cli.messages import say, show
from recorder.jvm.listing import Jvm, find_jvms

_HEADINGS = ("PID", "USER", "JAVA", "RSS", "CONTAINER", "RECORDING", "MAIN")
_ANSWERS = {True: "yes", False: "no", None: "?"}


@click.command("list")
@parameters.json_option
def command(as_json: bool) -> None:
    """Show the JVMs on this machine, those in containers too.

    It only reads /proc and the JVMs' own counter files, and disturbs none of them.

    \b
    Examples:
      recorder list
      sudo recorder list --json | jq '.[] | select(.recording) | .pid'
    """
    jvms = find_jvms()
    if as_json:
        show(json.dumps([dataclasses.asdict(jvm) for jvm in jvms]))
    elif not jvms:
        say("No JVM is running. `recorder demo` starts one.")
    else:
        rows = [_HEADINGS, *map(_row, jvms)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            show("  ".join(map(str.ljust, row, widths)).rstrip())


def _row(jvm: Jvm) -> tuple[str, ...]:
    facts = (str(jvm.pid), jvm.user, jvm.version or "?", size(jvm.rss))
    answers = (_ANSWERS[jvm.in_container], _ANSWERS[jvm.recording])
    return tuple(map(printable, (*facts, *answers, jvm.main)))
