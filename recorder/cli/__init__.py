"""The `recorder` command. Each subcommand is a module, imported only when it is needed."""

import sys
from typing import Any

import click

from jfr.streams import discard_output, reader_may_leave, replace_closed_streams
from recorder.cli.messages import say, show
from recorder.errors import RecorderError
from recorder.quick_import import quick_import

# In the order of the help. The module of `agent-path` is `agent_path`; each exports `command`.
COMMANDS = (
    "diagnose",
    "inspect",
    "attach",
    "watch",
    "status",
    "dump",
    "stop",
    "run",
    "top",
    "trace",
    "heap",
    "leak",
    "cache",
    "list",
    "doctor",
    "agent-path",
    "demo",
)

_INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = quick_import(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with reader_may_leave():  # Of the help.
            return super().parse_args(ctx, args)
        raise click.exceptions.Exit

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with reader_may_leave():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        return 0


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from jfr.version import VERSION

        show(f"recorder {VERSION}")
        context.exit()


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version and exit.",
)
@click.pass_context
def recorder(context: click.Context) -> None:
    """Record a process's native allocations to a JFR file, to find what leaks.

    \b
    Examples:
      recorder demo                      see it work on a JVM that leaks
      recorder list                      find a JVM's PID
      recorder diagnose --jvm 1234       record until it is clear why it grows
      recorder inspect --jvm 1234        see who holds what has already grown
      recorder attach --jvm 1234 -d 1h   or record for as long as you choose
      jfr-read out.jfr --diagnose        and read the result
    """
    if context.invoked_subcommand is None:
        show(context.get_help())


def main() -> None:
    """Runs the command, and turns every expected error into one line and an exit status."""
    replace_closed_streams()
    try:
        raise SystemExit(recorder.main(prog_name="recorder", standalone_mode=False))
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "recorder"
        say(f"recorder: {error.format_message().rstrip('.')} (see `{path} --help`)")
        raise SystemExit(error.exit_code) from None
    except click.ClickException as error:
        say(f"recorder: {error.format_message()}")
        raise SystemExit(error.exit_code) from None
    except click.Abort:
        raise SystemExit(_INTERRUPTED) from None
    except OSError as error:
        discard_output(sys.stdout)  # It may be what failed, as on a full disk.
        say(f"recorder: {error}")
        raise SystemExit(1) from None
    except Exception as error:
        from jfr.errors import JfrError

        if not isinstance(error, RecorderError | JfrError):
            raise
        say(f"recorder: {error}")
        raise SystemExit(error.exit_status) from None
