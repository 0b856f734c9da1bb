"""The two reference readers: the JDK's `jfr` tool and JDK Mission Control's parser."""

import json
import re
from pathlib import Path
from typing import Any

from tests.support.commands import Result, run
from tests.support.java import java_command
from tests.support.jdks import Jdk, jdk_with
from tests.support.maven import maven_jars
from tools import ROOT

JMC_NEEDS_JDK = 17


def jdk_jfr(*arguments: object, jdk: Jdk | None = None, **options: Any) -> Result:
    """Run `jfr ARGUMENTS`."""
    tool = (jdk or jdk_with("jfr", minimum=11)).tool("jfr")
    return run(
        [
            tool,
            "-J-XX:TieredStopAtLevel=1",
            "-J-Dfile.encoding=UTF-8",
            "-J-Dstdout.encoding=UTF-8",
            *arguments,
        ],
        **options,
    )


def jdk_events(path: Path, types: str = "*", *, jdk: Jdk | None = None) -> list[dict[str, Any]]:
    """The events of `jfr print --json`, each `{"type": ..., "values": ...}`, with whole stacks."""
    printed = jdk_jfr("print", "--json", "--stack-depth", 4096, "--events", types, path, jdk=jdk)
    return json.loads(printed.stdout)["recording"]["events"]


def jmc_events(path: Path, types: str = ".*") -> list[dict[str, Any]]:
    """The events whose type matches a regular expression, each `{"type": ..., "values": ...}`.

    Times are nanoseconds since the epoch, and spans nanoseconds. A thread is `{name, javaId}`;
    a stack is `{truncated, frames: [{class, method, descriptor, line, bci, type}]}`.
    """
    return _jmc("events", types, path)


def jmc_types(path: Path) -> dict[str, Any]:
    """For each type with events: `{label, description, fields: {name: {label, content}}}`."""
    return {entry["type"]: entry for entry in _jmc("types", path)}


def jmc_counts(*paths: Path) -> list[dict[str, int] | str]:
    """For each file, its count of events by type, or the error with which JMC refused it."""
    return _jmc("counts", *paths)


def _jmc(*arguments: object) -> list[Any]:
    catalog = (ROOT / "gradle" / "libs.versions.toml").read_text()
    version = re.search(r'^jmc = "(.+)"', catalog, re.MULTILINE)[1]
    command = java_command(
        jdk_with("java", minimum=JMC_NEEDS_JDK),
        Path(__file__).with_name("JmcDump.java"),
        *arguments,
        flags=["-XX:TieredStopAtLevel=1"],
        jars=maven_jars(f"org.openjdk.jmc:flightrecorder:{version}"),
        release=JMC_NEEDS_JDK,
    )
    return [json.loads(line) for line in run(command).stdout.splitlines()]
