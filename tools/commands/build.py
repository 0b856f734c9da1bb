"""`./dev build`: compile what has changed."""

import compileall
from collections.abc import Callable, Sequence
from functools import partial

import click

from tools import ROOT
from tools.build.agent import build_agent
from tools.build.compiler import BuildError
from tools.build.declarations import declare_decoder, declare_recorder
from tools.build.decoder import build_decoder
from tools.build.toolchain import PLATFORMS, cross_toolchain, host_platform, host_toolchain


@click.command()
@click.option("--cross", multiple=True, type=click.Choice(PLATFORMS), help="Also this agent.")
@click.option("--all", "everywhere", is_flag=True, help="Also the agent for every other platform.")
def build(cross: tuple[str, ...], everywhere: bool) -> None:
    """Compile the decoder and the agent, in place."""
    others = [name for name in PLATFORMS if name != host_platform()]
    build_in_place(others if everywhere else cross, strict=True)


def build_in_place(cross: Sequence[str] = (), *, strict: bool = False) -> None:
    """Try every part, so that one run shows all the errors."""
    parts: dict[str, Callable[[], object]] = {
        "decoder's declarations": partial(declare_decoder, ROOT),
        "recorder's declarations": partial(declare_recorder, ROOT),
        "decoder": partial(build_decoder, host_toolchain(), strict=strict),
        "agent": partial(build_agent, host_toolchain(), strict=strict),
    }
    for name in cross:
        parts[f"{name} agent"] = partial(build_agent, cross_toolchain(name), strict=strict)
    failed = []
    for name, build_part in parts.items():
        try:
            build_part()
        except (BuildError, FileNotFoundError) as error:
            click.echo(error, err=True)
            failed.append(name)
    # As in an installed package, even where Python is set not to cache bytecode by itself.
    for package in ("jfr", "recorder"):
        compileall.compile_dir(ROOT / package, quiet=2)
    if failed:
        raise click.ClickException(f"could not build the {' and the '.join(failed)}")
