"""`recorder cache`: a program's cache miss rates."""

import dataclasses

import click

from recorder.cli import parameters
from recorder.cli.launching import LaunchCommand
from recorder.cli.result import print_json, print_yaml
from recorder.programs.cachegrind import measure_cache


@click.command("cache", cls=LaunchCommand)
@parameters.json_option
def command(as_json: bool, program: list[str]) -> int:
    """Run a program under cachegrind, and print its miss rates.

    l1 is the first level and ll the last; i is instructions, d data, t both. It needs valgrind.
    The exit status is the program's.

    \b
    Examples:
      recorder cache -- sort big.txt -o /dev/null
      recorder cache -j -- ./bench | tail -1 | jq .l1d
    """
    rates, ended = measure_cache(program)
    result = dataclasses.asdict(rates)
    if as_json:
        print_json(result)
    else:
        print_yaml({name: f"{percent:.2f}%" for name, percent in result.items()})
    return ended.status
