"""What `recorder inspect` costs the target and itself, for many blocks and for a large dump."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from recorder.target.process import Process
from tests.support import Target, java_command, require_jdk
from tests.support.commands import RECORDER, run

PROGRAMS = Path(__file__).parent / "agent" / "programs"
MIB = 1 << 20
# Reads a dump as the command does, and says how many objects it has.
READ_DUMP = """
import sys
from recorder.inspection.java.heap import JavaHeap
from recorder.inspection.java.holders import heap_holders
from recorder.inspection.java.paths import RootPaths
heap = JavaHeap(open(sys.argv[1], "rb"), [(1 << 46, 1 << 47)], lambda *_: None)
print(heap.object_count, next(heap_holders(heap, RootPaths(heap), heap.live_bytes)).path[0])
"""


def crowded(kind: str, count: int) -> Target:
    flags = ["-Xmx4g", "-XX:+UseParallelGC"]
    source, native = PROGRAMS / "Crowded.java", PROGRAMS / "crowded.c"
    jvm = Target(java_command(require_jdk(17), source, kind, count, flags=flags, jni=[native]))
    jvm.wait_for("ready")
    return jvm


def measured(*command: object) -> tuple[str, float, int]:
    """Its output, its seconds, and its peak of resident bytes."""
    began = time.monotonic()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    output = child.stdout.read() if child.stdout else ""
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise click.ClickException(f"{command} failed")
    return output, time.monotonic() - began, usage.ru_maxrss << 10


def fared(jvm: Target) -> tuple[float, int, float]:
    micros, pages, held = jvm.ask("", "fared").split()[1:]
    return int(micros) / 1000, int(pages), int(held) / 1000


def of_blocks(count: int, folder: Path) -> bool:
    with crowded("blocks", count) as jvm:
        process, (_, pages_before, _) = Process.find(jvm.pid), fared(jvm)
        rss = process.status_bytes("VmRSS")
        inspect = "inspect", "--jvm", jvm.pid, "--json", "-o", folder / "blocks.jfr"
        output, seconds, peak = measured(*RECORDER, *inspect)
        longest, pages, held = fared(jvm)
        gained = process.status_bytes("VmHWM") - rss
        time.sleep(seconds)
        found, alone = json.loads(output), fared(jvm)[0]
    click.echo(
        f"{found['blocks']:,} blocks, {found['malloc_bytes'] / MIB:,.0f} MiB, first "
        f"{found['holders'][0]['path']}: {seconds:.1f} s and {peak / MIB:.0f} MiB. The target: "
        f"{gained / MIB:.1f} MiB more at its peak, {pages - pages_before} untouched pages brought "
        f"in, longest call {longest:.1f} ms ({alone:.1f} ms in as long without), or {held:.1f} ms "
        "without its waits for a core."
    )
    return seconds < 30 and gained <= 32 * MIB and held <= 10 and pages == pages_before


def of_objects(count: int, folder: Path) -> bool:
    dump = folder / f"{count}.hprof"
    with crowded("objects", count) as jvm:
        run([require_jdk(17).tool("jcmd"), jvm.pid, "GC.heap_dump", "-all", dump])
        inspect = "inspect", "--jvm", jvm.pid, "--heap-dump", "-j", "-o", folder / "objects.jfr"
        whole, whole_seconds, whole_peak = measured(*RECORDER, *inspect)
    output, seconds, peak = measured(sys.executable, "-c", READ_DUMP, dump)
    objects, first = output.split()
    click.echo(
        f"A dump of {dump.stat().st_size / MIB:,.0f} MiB, {int(objects):,} objects, first {first}: "
        f"read in {seconds:.1f} s and {peak / MIB:.0f} MiB. The whole command: "
        f"{whole_seconds:.1f} s and {whole_peak / MIB:.0f} MiB, with a pause of "
        f"{json.loads(whole)['pause_seconds']:.1f} s."
    )
    dump.unlink()
    return seconds < 60 and peak < 1024 * MIB


@click.command(help=__doc__)
@click.option("--blocks", default=20_000_000, type=click.IntRange(min=1))
@click.option("--objects", default=50_000_000, type=click.IntRange(min=5000))
def main(blocks: int, objects: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        met = [of_blocks(blocks, Path(name))]
        met += [of_objects(count, Path(name)) for count in (objects // 5, objects)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
