"""Records the programs that use `Witness.java`, and sets their stacks against `Throwable`'s."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jfr
from jfr.format.stacks import Frame, StackTrace, Thread
from tests.support.commands import run
from tests.support.java import java_command
from tests.support.jdks import Jdk

OPTIONS = "nativemem=0,nofree,minsize=70000,file=out.jfr"
# With this young generation no collection runs, so every frozen frame can be read.
NO_COLLECTIONS = ("-XX:+UseSerialGC", "-Xmn600m", "-Xmx700m")
SHOW_HIDDEN = ("-XX:+UnlockDiagnosticVMOptions", "-XX:+ShowHiddenFrames")
# Compile early, and wait for it, so that a short run meets the same code on any machine.
EAGER = (
    "-Xbatch",
    "-XX:Tier3InvocationThreshold=60",
    "-XX:Tier4InvocationThreshold=900",
    "-XX:Tier4MinInvocationThreshold=300",
    "-XX:Tier4CompileThreshold=3000",
)
# With hidden frames shown, JDK 8 and 11 give this plus the bytecode index for a missing line.
NO_LINE = 1_000_000

Place = tuple[str, str, int]


@dataclass(frozen=True)
class Sample:
    stack: StackTrace
    thread: Thread

    @property
    def java(self) -> list[Frame]:
        return [frame for frame in self.stack.frames if not frame.is_native]

    @property
    def methods(self) -> list[str]:
        return [frame.method for frame in self.stack.frames]


@dataclass(frozen=True)
class Comparison:
    equal: int
    truncated: int  # And right as far as they go.
    mismatches: list[str]
    frame_types: Counter[str]


def record(
    jdk: Jdk,
    folder: Path,
    program: str,
    *arguments: object,
    flags: Sequence[str] = (),
    options: str = "",
    library: str | Path = "witness",
    jars: Sequence[Path] = (),
) -> dict[int, Sample]:
    agent = f"{OPTIONS},{options}" if options else OPTIONS
    flags = [*SHOW_HIDDEN, *flags]
    run(
        java_command(jdk, program, *arguments, flags=flags, agent=agent, jni=[library], jars=jars),
        cwd=folder,
    )
    return witnessed(folder / "out.jfr")


def witnessed(path: Path) -> dict[int, Sample]:
    """What `witness.c` allocated, by size."""
    samples = {}
    for chunk in jfr.open(path).chunks():
        for batch in chunk.batches({"profiler.Malloc": ("size", "stackTrace", "eventThread")}):
            columns = batch["profiler.Malloc"]
            rows = (columns.view(name) for name in ("size", "stackTrace", "eventThread"))
            for size, stack_key, thread_key in zip(*rows, strict=True):
                stack = chunk.stack(stack_key)
                if stack and stack.frames[0].method == "posix_memalign":
                    samples[size] = Sample(stack, chunk.thread(thread_key))
    return samples


def below_allocate(sample: Sample) -> list[Frame]:
    top, *callers = sample.java
    assert (top.class_name, top.method, top.line) == ("Witness", "allocate", -1)
    return callers


def compare(
    samples: dict[int, Sample],
    folder: Path,
    seen_by_throwable: Callable[[Sample], list[Frame]] = below_allocate,
) -> Comparison:
    """A stack that was noted and not recorded is neither equal nor a mismatch."""
    outcomes, mismatches, frame_types = Counter(), [], Counter()
    places: dict[str, Place] = {}
    for note in (folder / "witness.txt").read_text(encoding="utf-8").splitlines():
        size, *texts = note.split("\t")
        expected = [places.get(text) or places.setdefault(text, _place(text)) for text in texts]
        if not (sample := samples.get(int(size))):
            continue
        frames = seen_by_throwable(sample)
        actual = [(frame.class_name, frame.method, frame.line) for frame in frames]
        frame_types.update(frame.type for frame in frames)
        if actual == (expected[: len(actual)] if sample.stack.truncated else expected):
            outcomes[sample.stack.truncated] += 1
        else:
            mismatches.append(_first_difference(size, actual, expected))
    return Comparison(outcomes[False], outcomes[True], mismatches, frame_types)


def record_turmoil(jdk: Jdk, folder: Path, collector: str, scale: int) -> Comparison:
    """Records every allocation of `Turmoil.java`, the JVM's too, with a small code cache."""
    flags = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", "-Xmx256m"]
    flags += ["-XX:ReservedCodeCacheSize=10m", *(flag for flag in EAGER if flag != "-Xbatch")]
    arguments = [scale, "virtual"] if jdk.version >= 21 else [scale]
    agent = "nativemem=0,nofree,cstack=vmx,depth=300,file=out.jfr"
    command = java_command(
        jdk, "Turmoil", *arguments, flags=[*SHOW_HIDDEN, *flags], agent=agent, jni=["witness"]
    )
    run(command, cwd=folder)
    return compare(witnessed(folder / "out.jfr"), folder)


def _place(text: str) -> Place:
    class_name, method, line = text.split(" ")
    without_address = re.sub(r"/\w+$", "", class_name)
    return without_address, method, int(line) if 0 <= int(line) < NO_LINE else -1


def _first_difference(size: str, actual: list[Place], expected: list[Place]) -> str:
    pairs = enumerate(zip([*actual, None], [*expected, None], strict=False))
    index, (ours, theirs) = next((index, pair) for index, pair in pairs if pair[0] != pair[1])
    return f"size {size}, frame {index}: recorded {ours}, but Throwable has {theirs}"
