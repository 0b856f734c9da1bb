"""Turns `pools` on and off 200 times in a busy server: no error, and no growth."""

import re
import statistics
import tempfile
from pathlib import Path

import click

import jfr
import recorder
from tests.support import Target, require_jdk, run
from tests.support.attaching import ready, wait_until
from tests.support.pools import NETTY_4_1, NETTY_4_2, server_command, take_steps

MOST_GROWTH_MIB = 8
# The JVM keeps the old versions of a class until a collection of the whole heap.
CYCLES_A_COLLECTION = 10
WARM_HEAP = ["-Xms128m", "-XX:+AlwaysPreTouch"]


def status_of(jvm: Target, name: str) -> int:
    return int(re.findall(rf"{name}:\s+(\d+)", Path(f"/proc/{jvm.pid}/status").read_text())[0])


def one_cycle(jvm: Target, path: Path) -> float:
    """The anonymous memory afterwards, in MiB."""
    with recorder.attach(jvm.pid, path, "pools") as session:

        def has_buffers() -> bool:
            session.dump()
            return "profiler.PoolBuffer" in jfr.open(path).summary().events

        wait_until(has_buffers)
    path.unlink()
    return status_of(jvm, "RssAnon") / 1024


@click.command(help=__doc__)
@click.option("--cycles", default=200, type=click.IntRange(min=10))
@click.option("--jdk", "releases", multiple=True, type=int, default=(8, 17, 25))
def main(cycles: int, releases: tuple[int, ...]) -> None:
    failed = []
    for release in releases:
        version = NETTY_4_2 if release > 17 else NETTY_4_1
        jdk = require_jdk(release)
        command = server_command(jdk, "NettyServer", "fixed", version, flags=WARM_HEAP)
        with tempfile.TemporaryDirectory() as folder, Target(command, cwd=folder) as jvm:
            take_steps(ready(jvm), 3000)
            known = len(jvm.lines)
            jvm.send(str(10**9))
            sizes = []
            for number in range(cycles):
                if number % CYCLES_A_COLLECTION == 0:
                    run([jdk.tool("jcmd"), jvm.pid, "GC.run"])
                sizes.append(one_cycle(jvm, Path(folder, "cycle.jfr")))
            fifth = cycles // 5
            early, late = map(statistics.median, (sizes[fifth : 2 * fifth], sizes[-fifth:]))
            said, threads = jvm.lines[known:], status_of(jvm, "Threads")
        click.echo(
            f"JDK {release}: {cycles} cycles, {len(said)} lines of errors. Anonymous memory "
            f"{early:.1f} to {late:.1f} MiB, and {threads} threads at the end."
        )
        if said or late - early > MOST_GROWTH_MIB:
            failed += [f"JDK {release} failed", *said[:20]]
    if failed:
        raise click.ClickException("\n".join(failed))


if __name__ == "__main__":
    main()
