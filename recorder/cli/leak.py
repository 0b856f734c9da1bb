"""`recorder leak`: what a program lost, by a scan of its memory at exit."""

import os

import click

from jfr.analysis.frames import label
from jfr.analysis.patterns import read_patterns
from jfr.analysis.units import size
from recorder.cli import parameters
from recorder.cli.launching import LaunchCommand, static_option
from recorder.cli.messages import say
from recorder.cli.result import print_json, print_yaml
from recorder.output.file import resolve
from recorder.programs.at_exit import run_to_exit
from recorder.programs.lost import PERHAPS_LOST, Blocks, blocks_left, class_totals


@click.command("leak", cls=LaunchCommand)
@parameters.json_option
@click.option("-o", "--output", metavar="FILE", help="Keep the recording, for jfr-read.")
@click.option("--suppress", metavar="FILE", multiple=True, help="Frame patterns, one a line.")
@click.option("--top", type=click.IntRange(min=0), default=20, help="How many stacks to show (20).")
@static_option
def command(
    as_json: bool,
    output: str | None,
    suppress: tuple[str, ...],
    top: int,
    static: bool,
    program: list[str],
) -> int:
    """Run a program, and print what it lost, with the stacks.

    At exit, a scan for pointers sorts the blocks that are left into valgrind's classes.
    The exit status is the program's.

    \b
    Examples:
      recorder leak -- ./native-tests
      recorder leak -j --suppress known.txt -- ./app | tail -1 | jq .definitely_lost
    """
    patterns = [pattern for file in suppress for pattern in read_patterns(file)]
    words = ["nativemem=0", "nommap", "exitscan", "memlimit=4g", "static" if static else ""]
    path = resolve(output, os.getpid()) if output else None
    with run_to_exit(program, words, path) as outcome:
        groups = blocks_left(outcome.recording, patterns)
    for notice in outcome.notices:
        say(f"Note: {notice}")
    result: dict[str, object] = {}
    for kind, (count, blocks) in class_totals(groups).items():
        result |= {kind: count if as_json else size(count), f"{kind}_blocks": blocks}
    lost = [group for group in groups if group.kind in PERHAPS_LOST]
    sites = {"sites": [_site(group, as_json) for group in lost[:top]]}
    more = {"sites_not_shown": len(lost) - top} if len(lost) > top else {}
    if as_json:
        print_json(result | sites | more)
    else:
        print_yaml((sites if lost else {}) | more | result)  # The totals stay on the screen.
    return outcome.exit.status


def _site(group: Blocks, as_json: bool) -> dict[str, object]:
    site = {"class": group.kind, "bytes": group.bytes, "blocks": group.count}
    if as_json:
        names = ("name", "kind", "library", "file", "line")
        return site | {"stack": [{n: getattr(frame, n) for n in names} for frame in group.stack]}
    stack = [f"{label(f)} in {f.library}" if f.library else label(f) for f in group.stack]
    return site | {"bytes": size(group.bytes), "stack": stack}
