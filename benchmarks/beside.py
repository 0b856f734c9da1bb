"""This checkout's agent beside an earlier commit's, in one run: the JNI loop, and one sample."""

import sys
from pathlib import Path

import click

from benchmarks.agent import report
from benchmarks.agent.figures import Figure, Settings, differences, ratios
from benchmarks.agent.loop import Work, time_pairs
from benchmarks.agent.profilers import OURS, PLAIN, Launch, ours
from tests.support import run
from tools import ROOT
from tools.build.agent import agent_path
from tools.cache import cached_folder

ROWS = {
    "JNI loop at 512k, 1 thread": ("nativemem=512k", Work(1)),
    "JNI loop at 512k, 2 threads": ("nativemem=512k", Work(2)),
    "One sample, 20 Java and 3 native frames": ("nativemem=0,nofree", Work(1, 64, 64)),
}
BUILD_AGENT = (
    "from tools.build.agent import build_agent;"
    "from tools.build.toolchain import host_toolchain;"
    "build_agent(host_toolchain())"
)


def agent_of(revision: str) -> Path:
    commit = run(["git", "rev-parse", "--verify", revision], cwd=ROOT).stdout.strip()

    def build(folder: Path) -> None:
        run(["git", "archive", "--output", folder / "sources.tar", commit], cwd=ROOT)
        run(["tar", "--extract", "--file", "sources.tar"], cwd=folder)
        run([sys.executable, "-c", BUILD_AGENT], cwd=folder)

    return agent_path(root=cached_folder("earlier-agent", [commit], build))


@click.command(help=__doc__)
@click.argument("revision")
@click.option("--only", default="", metavar="TEXT", help="Only the rows whose name has this.")
@click.option("--rounds", default=18, type=click.IntRange(1), show_default=True)
def main(revision: str, only: str, rounds: int) -> None:
    earlier = agent_of(revision)
    click.echo(report.HEADER)
    for name in filter(lambda name: only in name, ROWS):
        options, work = ROWS[name]
        launches = {PLAIN: Launch(), revision: ours(options, earlier), OURS: ours(options)}
        times = time_pairs(launches, work, Settings(rounds, millis=400, cpu_time=False))
        figures = [
            *(
                Figure.of(name, tool, "ns added", differences(times[tool], times[PLAIN]))
                for tool in (revision, OURS)
            ),
            Figure.of(name, OURS, f"× {revision}", ratios(times[OURS], times[revision])),
        ]
        for before, figure in zip([None, *figures], figures, strict=False):
            click.echo(report.table_line(figure, before))
    click.echo(f"\n{report.host()}")


if __name__ == "__main__":
    main(prog_name="./dev bench beside")
