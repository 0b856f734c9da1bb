"""The `jfr-read` command: runs it, and turns every expected failure into one line."""

from __future__ import annotations

import gc
import os
import signal
import sys

import click

from jfr.cli.command import build_command
from jfr.cli.terminal import say
from jfr.errors import JfrError
from jfr.streams import discard_output, replace_closed_streams

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Nearly all that is imported or analysed is kept.


def main() -> None:
    replace_closed_streams()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = _run()
    gc.freeze()  # Or Python would search all that is left for garbage as it exits.
    raise SystemExit(status)


def _run() -> int:
    # A name from a recording may hold what the terminal's encoding lacks.
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    try:
        command = build_command()
        if "_JFR_READ_COMPLETE" in os.environ:
            command.main(prog_name="jfr-read")
        try:
            with command.make_context("jfr-read", sys.argv[1:]) as context:
                return int(command.invoke(context) or 0)
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        hint = " (see `jfr-read --help`)" if isinstance(error, click.UsageError) else ""
        say(error.format_message().rstrip(".") + hint)
        return error.exit_code
    except JfrError as error:
        say(str(error))
        return error.exit_status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        discard_output(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return 0
        say(f"{error.filename or 'cannot write'}: {error.strerror or error}")
        return 1
