"""`recorder heap`: a program's exact heap totals."""

import dataclasses

import click

from jfr.report.units import size
from recorder.cli import parameters
from recorder.cli.launching import LaunchCommand, static_option
from recorder.cli.messages import say
from recorder.cli.result import print_json, print_yaml
from recorder.programs.at_exit import run_to_exit

_SIZES = ("allocated_total", "allocated_at_exit")


@click.command("heap", cls=LaunchCommand)
@parameters.json_option
@static_option
def command(as_json: bool, static: bool, program: list[str]) -> int:
    """Run a program, and count exactly what it allocated and left.

    The exit status is the program's.

    \b
    Examples:
      recorder heap -- grep -r TODO src
      recorder heap -j -- ./tests | tail -1 | jq .allocated_at_exit
    """
    with run_to_exit(program, ["totals", "nommap", "static" if static else ""]) as outcome:
        result = dataclasses.asdict(outcome.totals)
    for notice in outcome.notices:
        say(f"Note: {notice}")
    if as_json:
        print_json(result)
    else:
        print_yaml({name: size(n) if name in _SIZES else n for name, n in result.items()})
    return outcome.exit.status
