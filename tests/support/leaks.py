"""Records the paced programs in `tests/targets/java/leaks`, by attaching to them as users do."""

import contextlib
from pathlib import Path

import recorder
from jfr.stacks.frames import place_of
from tests.support.java import SOURCES, java_command
from tests.support.target import Target

PROGRAMS = SOURCES / "leaks"
STEPS = 150


def record_paced(jdk, folder: Path, program: str, *variants: str, **settings) -> list[Path]:
    """Run the program once with each variant as its argument, side by side.

    `steps` and `options` are for the recording; other settings go to `java_command`.
    """
    steps, options = settings.pop("steps", STEPS), settings.pop("options", "nativemem=512k")
    source = PROGRAMS / f"{program}.java"
    paths = [folder / f"{program}-{variant}.jfr" for variant in variants]
    with contextlib.ExitStack() as running:
        commands = [java_command(jdk, source, variant, **settings) for variant in variants]
        targets = [running.enter_context(Target(each, cwd=folder)) for each in commands]
        for target in targets:
            target.wait_for("ready")
        for target, path in zip(targets, paths, strict=True):
            running.enter_context(recorder.attach(target.pid, path, options))
            target.send()
        for target in targets:
            target.wait_for(f"step {steps}")
    return paths


def line_of(program: str, comment: str = "the site") -> int:
    lines = (PROGRAMS / f"{program}.java").read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}")]
    return number


def is_at(site, program: str, comment: str = "the site") -> bool:
    """Whether the report takes the commented line for the site's first frame of own code."""
    frame = site and place_of(site)
    return (
        bool(frame)
        and frame.name.startswith((f"{program}.", f"{program}$"))
        and frame.line == line_of(program, comment)
    )
