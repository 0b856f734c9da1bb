"""Two readers of async-profiler's files: its own converter, and Grafana's parser."""

from collections import Counter
from pathlib import Path

from tests.support.commands import run
from tests.support.jdks import default_jdk
from tests.support.maven import maven_jars
from tests.support.skips import require_program
from tools import ROOT
from tools.cache import cached_folder

CONVERTER = "tools.profiler:jfr-converter:4.5"
_GRAFANA = ROOT / "tests" / "targets" / "go" / "grafana"


def jfrconv(path: Path, *options: str) -> Counter[str]:
    """The value of each collapsed stack."""
    [jar] = maven_jars(CONVERTER)
    output = path.with_suffix(".collapsed")
    run([default_jdk().java, "-XX:TieredStopAtLevel=1", "-jar", jar, *options, path, output])
    return _sums(output.read_text())


def grafana(path: Path) -> Counter[str]:
    """The bytes that were allocated at each collapsed stack."""

    def build(folder: Path) -> None:
        command = [require_program("go"), "build", "-buildvcs=false", "-o", folder / "grafana"]
        run(command, cwd=_GRAFANA, timeout=280)

    folder = cached_folder("grafana", sorted(_GRAFANA.iterdir()), build)
    return _sums(run([folder / "grafana", path]).stdout)


def through(stacks: Counter[str], frame: str) -> int:
    return sum(value for stack, value in stacks.items() if frame in stack)


def _sums(text: str) -> Counter[str]:
    sums: Counter[str] = Counter()
    for line in text.splitlines():
        stack, _, value = line.rpartition(" ")
        sums[stack] += int(value)
    return sums
