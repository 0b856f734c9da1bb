"""`./dev demo`, `bench`, `stress` and `incidents`: build, then hand over to a module."""

import ast
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from tools import ROOT
from tools.commands.build import build_in_place

PASS_THROUGH = {"ignore_unknown_options": True, "allow_interspersed_args": False}

rest_argument = click.argument("arguments", nargs=-1, type=click.UNPROCESSED)


@click.command(context_settings=PASS_THROUGH)
@rest_argument
def demo(arguments: tuple[str, ...]) -> None:
    """Start a JVM that leaks, attach to it, and print the report."""
    _run_module("recorder", ["demo", *arguments])


@click.command(context_settings=PASS_THROUGH)
@rest_argument
def bench(arguments: tuple[str, ...]) -> None:
    """Run a benchmark: `./dev bench NAME --help`. Without a name, list them."""
    _run_one_of("benchmarks", arguments)


@click.command(context_settings=PASS_THROUGH)
@rest_argument
def stress(arguments: tuple[str, ...]) -> None:
    """Run a soak, a fuzzer or another long check. Without a name, list them."""
    _run_one_of("stress", arguments)


@click.command(context_settings=PASS_THROUGH, add_help_option=False)
@rest_argument
def incidents(arguments: tuple[str, ...]) -> None:
    """Score `recorder diagnose` on real libraries that leak, and on their fixes."""
    _run_module("incidents", arguments)


def _run_one_of(package: str, arguments: Sequence[str]) -> None:
    programs = _programs(package)
    if not arguments:
        for name, purpose in programs.items():
            click.echo(f"{name:20}{purpose}")
    elif arguments[0] in programs:
        _run_module(f"{package}.{arguments[0]}", arguments[1:])
    else:
        raise click.UsageError(f"no {arguments[0]} in {package}/: choose {', '.join(programs)}")


def _programs(package: str) -> dict[str, str]:
    """The runnable modules of a package, each with the first line of its docstring."""
    found = {}
    for path in sorted([*ROOT.glob(f"{package}/*.py"), *ROOT.glob(f"{package}/*/__main__.py")]):
        source = path.read_text()
        if '__name__ == "__main__"' in source:
            name = path.parent.name if path.stem == "__main__" else path.stem
            found[name] = (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
    return found


def _run_module(module: str, arguments: Sequence[str]) -> NoReturn:
    build_in_place()
    os.execv(sys.executable, [sys.executable, "-m", module, *arguments])
