"""The parameters that several commands share."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from recorder.attaching import Target

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Callback = Callable[..., Any]

AGENT_OPTIONS_HELP = """\b
Agent options, as words or comma-separated:
  nativemem=SIZE       mean bytes between samples; 0 records all (512k)
  nativemem=auto       as dense as 1,000 samples a second allow
  nofree               record no frees
  nommap               record no mappings
  nomallinfo           never ask glibc for its totals, which locks its arenas
  cstack=MODE          native frames: vm, vmx, dwarf, fp or no (vm)
  depth=N              most frames in a stack (2048)
  rate=N               most stack walks a second; 0 is no cap (5000)
  every=N              sample one call in N, whatever its size
  minsize=SIZE         only blocks from this size
  maxsize=SIZE         only blocks up to this size
  function=GLOB        only these allocation functions
  label=KEY:VALUE      a tag for grouping recordings; repeatable
  entries              also patch allocators' code: for JNA, FFM, bundled ones
  static               that, only for an allocator linked into the program
  pools                also sample the buffers of Netty's and Arrow's pools
  rotate=SIZE|TIME     start a new self-contained file: 100m, 30min, 1h
  keep=N               keep only the last N files
  file=FILE            as -o
  duration=TIME        stop after this long
  flush=TIME           how often the file is brought up to date (500ms)
  chunksize=SIZE       size of a chunk of the file (32m)
  memlimit=SIZE        limit on the agent's tables (256m)
  totals               write exact totals at the end
  exitscan             write the lost blocks at the end
  trace                also write every call
  children             under `run`, a file for each child process
"""


def pid(value: str) -> int:
    text = value.strip()
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise ValueError(f"{value!r} is not a process id; `recorder list` shows the JVMs")
    return int(text)


def _complete_jvm(_: click.Context, __: click.Parameter, typed: str) -> list["CompletionItem"]:
    from click.shell_completion import CompletionItem

    from jfr.format.text import printable
    from recorder.jvm.listing import find_jvms

    matching = [jvm for jvm in find_jvms() if str(jvm.pid).startswith(typed)]
    return [CompletionItem(str(jvm.pid), help=printable(jvm.main)) for jvm in matching]


def _complete_option(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    forms = [line.split()[0] for line in AGENT_OPTIONS_HELP.splitlines() if line.startswith("  ")]
    words = dict.fromkeys("".join(form.partition("=")[:2]) for form in forms)
    return [word for word in words if word.startswith(typed)]


def _check_own(_: click.Context, __: click.Parameter, own: tuple[str, ...]) -> tuple[str, ...]:
    """Before anything is recorded."""
    if own:
        from jfr.model.query import Query

        Query(own=own)
    return own


def _with_target(callback: Callback, *, required: bool) -> Callback:
    @click.option(
        "--jvm",
        type=pid,
        metavar="PID",
        shell_complete=_complete_jvm,
        help="The JVM's process id.",
    )
    @click.option(
        "--pid", type=pid, metavar="PID", help="The id of a process that need not be a JVM."
    )
    @functools.wraps(callback)
    def with_target(jvm: int | None, pid: int | None, **others: Any) -> Any:
        if jvm and pid:
            raise click.UsageError("give --jvm or --pid, not both")
        chosen = jvm or pid
        if required and chosen is None:
            raise click.UsageError("say which process, with --jvm PID or --pid PID")
        return callback(target=chosen and Target(chosen, must_be_jvm=bool(jvm)), **others)

    return with_target


def target_options(callback: Callback) -> Callback:
    """Adds --jvm and --pid, and passes the one that was given as `target`."""
    return _with_target(callback, required=True)


def optional_target_options(callback: Callback) -> Callback:
    """As `target_options`, but `target` may be None."""
    return _with_target(callback, required=False)


agent_options_argument = click.argument(
    "words", metavar="[AGENT-OPTION]...", nargs=-1, shell_complete=_complete_option
)
output_option = click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Where to record (out.jfr); %p is the PID, %t the time. An earlier file is kept.",
)
own_option = click.option(
    "--own",
    metavar="PACKAGE",
    multiple=True,
    callback=_check_own,
    help="A package or class of your own code (that of the main class). Repeatable.",
)
json_option = click.option("-j", "--json", "as_json", is_flag=True, help="Print JSON.")
