"""`recorder leak`: what a program lost, by a scan of its memory at exit."""

import os

import click

import jfr
from jfr.model.sites import BLOCK_CLASSES, LOST, BlockClass, Site
from jfr.report.units import size
from jfr.stacks.frames import label
from jfr.stacks.patterns import read_patterns
from recorder.cli import parameters
from recorder.cli.launching import LaunchCommand, static_option
from recorder.cli.messages import say
from recorder.cli.result import print_json, print_yaml
from recorder.output.file import resolve
from recorder.programs.at_exit import run_to_exit

_PERHAPS_LOST = (*LOST, "possibly_lost")


@click.command("leak", cls=LaunchCommand)
@parameters.json_option
@click.option("-o", "--output", metavar="FILE", help="Keep the recording, for jfr-read.")
@click.option("--suppress", metavar="FILE", multiple=True, help="Frame patterns, one a line.")
@click.option("--top", type=click.IntRange(min=0), default=20, help="How many stacks to show (20).")
@parameters.own_option
@static_option
def command(
    as_json: bool,
    output: str | None,
    suppress: tuple[str, ...],
    top: int,
    own: tuple[str, ...],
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
        report = jfr.lost_blocks(
            outcome.recording, suppress=patterns, own=own, symbolizer=jfr.DebugInfo()
        )
    for notice in outcome.notices:
        say(f"Note: {notice}")
    result: dict[str, object] = {}
    found = {each.kind: each for each in report.classes}
    for kind in BLOCK_CLASSES:
        each = found.get(kind, BlockClass(kind, 0, 0))
        result |= {kind: each.bytes if as_json else size(each.bytes), f"{kind}_blocks": each.blocks}
    lost = [site for site in report.sites if site.classes[0].kind in _PERHAPS_LOST]
    sites = {"sites": [_site(site, as_json) for site in lost[:top]]}
    more = {"sites_not_shown": len(lost) - top} if len(lost) > top else {}
    if as_json:
        print_json(result | sites | more)
    else:
        print_yaml((sites if lost else {}) | more | result)  # The totals stay on the screen.
    return outcome.exit.status


def _site(site: Site, as_json: bool) -> dict[str, object]:
    row = {"class": site.classes[0].kind, "bytes": site.bytes, "blocks": site.count}
    if site.place:
        row["place"] = label(site.place)
    if as_json:
        names = ("name", "kind", "library", "file", "line")
        return row | {"stack": [{n: getattr(frame, n) for n in names} for frame in site.stack]}
    stack = [f"{label(f)} in {f.library}" if f.library else label(f) for f in site.stack]
    return row | {"bytes": size(site.bytes), "stack": stack}
