"""Builds `jfr-read` from the views and options that the modules of this package define."""

from __future__ import annotations

import importlib
import os
import pkgutil
from collections.abc import Sequence
from typing import Any

import click
from click.core import ParameterSource

from jfr.cli.view import Request, View
from jfr.progress import Progress
from jfr.version import VERSION

_HELP = """Read JFR recordings: what is in them, their events, and what leaks.

FILE may be compressed (gzip, zip, LZ4), a folder, a glob, or - for standard input.
"""

_EXAMPLES = """\b
Examples:
  jfr-read out.jfr                            what is in it
  jfr-read out.jfr --diagnose                 why the process grows, and what to do
  jfr-read out.jfr --leaks                    allocated while recording, and never freed
  jfr-read out.jfr --leaks --html leaks.html  the same, as a page
  jfr-read out.jfr --memory                   where the resident bytes went
  jfr-read out.jfr --holders                  who holds it, after `recorder inspect`
  jfr-read recordings/ --leaks                many processes as one report
  jfr-read app.jfr --profile cpu              where any recording spent its time
  jfr-read app.jfr --events 'jdk.GC*' --json  events as JSON Lines
  jfr-read cut.jfr --repair whole.jfr         a copy that JMC opens

Exit status: 0 done, 1 failed, 2 wrong usage, 3 over --fail-over or --fail-growth.
"""

_DEFAULT_VIEW = "summary"
#: The help's sections of options, by the module that defines them.
_SECTIONS = {
    "sites": "Choosing sites, for --leaks, --allocs, --peak and --profile",
    "exports": "Files to write",
    "fleet": "Many recordings",
    "symbols": "Native source lines",
}


class _Command(click.Command):
    views: dict[str, View]
    sections: dict[str, Sequence[click.Option]]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        placed = [each for options in self.sections.values() for each in options]
        rest = [p for p in self.get_params(ctx) if isinstance(p, click.Option) and p not in placed]
        for title, options in (*self.sections.items(), ("Other options", rest)):
            with formatter.section(title):
                formatter.write_dl([row for each in options if (row := each.get_help_record(ctx))])


def build_command() -> click.Command:
    found = sorted(each.name for each in pkgutil.iter_modules([os.path.dirname(__file__)]))
    names = dict.fromkeys(
        [_DEFAULT_VIEW, "diagnose", "sites", "memory", "holders", *found]
    )  # in the order of the help
    modules = {name: importlib.import_module(f"jfr.cli.{name}") for name in names}
    views: list[View] = [view for each in modules.values() for view in getattr(each, "VIEWS", ())]
    options = [option for each in modules.values() for option in getattr(each, "OPTIONS", ())]
    command = _Command(
        "jfr-read",
        callback=_dispatch,
        params=[
            click.Argument(["files"], nargs=-1, metavar="FILE...", type=click.Path(readable=False)),
            *(view.option for view in views),
            click.Option(["--json"], is_flag=True, help="Print JSON, alone, on standard output."),
            *options,
        ],
        help=_HELP,
        epilog=_EXAMPLES,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    command.views = {str(view.option.name): view for view in views}
    command.sections = {"Views": [view.option for view in views]}
    command.sections |= {title: modules[name].OPTIONS for name, title in _SECTIONS.items()}
    return click.version_option(VERSION, message="jfr-read %(version)s")(command)


def _dispatch(files: Sequence[str], **options: Any) -> int | None:
    context = click.get_current_context()
    assert isinstance(context.command, _Command)
    views = context.command.views
    flags = {each.name: max(each.opts, key=len) for each in context.command.params}
    given = [n for n in options if context.get_parameter_source(n) is ParameterSource.COMMANDLINE]
    chosen = [each for each in given if each in views]
    # One view may be an option of another, as --events is of --rewrite.
    chosen = [each for each in chosen if not any(each in views[other].accepts for other in chosen)]
    name, *others = chosen or [_DEFAULT_VIEW]
    if others:
        raise click.UsageError(f"{flags[name]} and {flags[others[0]]} are two views; choose one")
    if not files:
        raise click.UsageError("name a recording to read, as in `jfr-read out.jfr`")
    for option in given:
        if option != name and option not in views[name].accepts:
            fitting = [flags[each] for each, view in views.items() if option in view.accepts]
            raise click.UsageError(f"{flags[option]} goes with {' or '.join(fitting)}")
    if len(files) > 1 and not views[name].many_files:
        raise click.UsageError(f"{flags[name]} takes one file, not {len(files)}")
    with Progress() as progress:
        return views[name].run(Request(tuple(files), name, options, frozenset(given), progress))
