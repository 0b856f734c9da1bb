"""Runs the examples of the README and the docs, page by page, on real recordings and processes.

Whatever an example names gets a stand-in: a PID becomes a process of ours, a recording, jar or
program that is not there becomes a copy of one of ours, and every duration becomes a moment.
"""

import os
import re
import shutil
import sys
import zipfile
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path

import click
import duckdb
import pytest

import jfr
from jfr.cli.command import build_command
from jfr.events.allocation import Free, Malloc
from jfr.events.recorder import RecordingEvent
from jfr.export.parquet import SCHEMA
from jfr.format.stacks import Frame, StackTrace, Thread
from recorder.cli import recorder as recorder_command
from tests.support import (
    c_program,
    default_jdk,
    java_classes,
    java_command,
    jdk_jfr,
    jfr_read,
    require_program,
    run,
)
from tests.support.attaching import require_ptrace
from tests.support.commands import JFR_READ, RECORDER
from tests.support.examples import PAGES, blocks, broken_links, commands
from tools import ROOT

MOMENT = "300ms"
# These need a terminal, another host or minutes, and have tests of their own.
ONLY_PARSED = re.compile(r"^recorder (top|trace|demo|watch)\b|--scheduler|://")
WRITING_OPTIONS = ("-o", "--symbolize", "--repair", "--rewrite", "--jfr", "--async-profiler")
PID_OPTIONS, DURATION_OPTIONS = ("--jvm", "--pid"), ("-d", "--duration")


def each_page(wanted):
    pages = [page for page in PAGES if any(map(wanted, blocks(page)))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def runs_python(block):
    return block.language == "python" and block.runs


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """What the examples may take for granted."""
    folder, jdk = tmp_path_factory.mktemp("originals"), default_jdk()
    with zipfile.ZipFile(folder / "app.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: Shop\n")
        for path in java_classes("Shop").glob("*.class"):
            jar.write(path, path.name)
    shutil.copy(c_program("inlined_leak", "-Wl,--build-id"), folder / "program")
    (folder / "recordings").mkdir()
    for name, release in (("base.jfr", "1.3"), ("out.jfr", "1.4")):
        agent = f"nativemem=64k,label=release:{release},file={folder / name}"
        run(java_command(jdk, "Shop", 50, agent=agent))
        shutil.copy(folder / name, folder / "recordings")
    flight = f"-XX:StartFlightRecording=settings=profile,filename={folder / 'app.jfr'}"
    run(java_command(jdk, "Shop", 1500, flags=[flight]))
    return folder


class Reader:
    """Someone who types a page's examples in a folder of their own."""

    def __init__(self, originals, folder, launch):
        self.originals, self.folder, self.launch = originals, folder, launch
        self.jdk = default_jdk()
        self.env = {"PATH": f"{self.jdk.home / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        shutil.copytree(originals, folder, dirs_exist_ok=True)

    @cached_property
    def jvm(self):
        target = self.launch(java_command(self.jdk, "Shop", 1_000_000))
        target.wait_for("ready")
        return target.pid

    @cached_property
    def program(self):
        require_ptrace()
        target = self.launch(["cat"])
        target.ask("ready", "ready")
        return target.pid

    def type(self, words):
        program, *arguments = words
        arguments = [
            self._stand_in(word, before) for before, word in zip(words, arguments, strict=False)
        ]
        waits = words[:2] in (("recorder", "attach"), ("recorder", "diagnose"))
        if waits and not {"--detach", *DURATION_OPTIONS} & {*words}:
            arguments += ["-d", MOMENT]
        if program == "jfr":
            return jdk_jfr(*arguments, cwd=self.folder)
        if words[:2] == ("recorder", "cache"):
            require_program("valgrind")
        start = {"jfr-read": JFR_READ, "recorder": RECORDER}.get(program) or [
            require_program(program)
        ]
        done = run([*start, *arguments], cwd=self.folder, env=self.env, status=None)
        assert done.returncode in (0, 3 * any(each.startswith("--fail-") for each in words)), (
            f"{words}\n{done.stderr}"
        )
        return done

    def run_python(self, source):
        """As a test module, if it defines tests."""
        source = re.sub(r"attach\(\d+", "attach(pid", source)
        prelude = f"pid = {self.jvm}\n" if re.search(r"attach\(pid", source) else ""
        (self.folder / "example.py").write_text(prelude + source)
        pytest_words = ["-m", "pytest", "-p", "no:faulthandler", "-p", "recorder.pytest_plugin"]
        as_tests = pytest_words if "def test_" in source else []
        env = self.env | {"JAVA_HOME": self.jdk.home, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
        return run([sys.executable, *as_tests, "example.py"], cwd=self.folder, env=env)

    def _stand_in(self, word, before):
        if before in PID_OPTIONS:
            return self.jvm if before == "--jvm" else self.program
        assert not word.startswith(PID_OPTIONS) or word in PID_OPTIONS, (
            "write --jvm PID with a space"
        )
        if before in DURATION_OPTIONS:
            return MOMENT
        word = word.lstrip("/~")
        path = self.folder / word
        if before in (*WRITING_OPTIONS, "--debug-dir"):
            (path if before == "--debug-dir" else path.parent).mkdir(parents=True, exist_ok=True)
        elif (
            not word.startswith("-") and "=" not in word and not any(self.folder.glob(word or "*"))
        ):
            self._provide(word, before, Path(str(path).replace("**", "*").replace("*", "a")))
        return word

    def _provide(self, word, before, path):
        if word.endswith("/"):
            shutil.copytree(self.originals / "recordings", path)
        elif before == "--suppress":
            path.write_text("Shop$Connections.borrow\n")
        elif (before == "--" and "/" in word) or path.suffix in (".jfr", ".jar"):
            path.parent.mkdir(parents=True, exist_ok=True)
            original = {".jfr": "out.jfr", ".jar": "app.jar"}.get(path.suffix, "program")
            shutil.copy(self.originals / original, path)


@pytest.fixture
def reader(originals, tmp_path, launch):
    return Reader(originals, tmp_path, launch)


@each_page(commands)
def test_commands(page, reader):
    for command in (each for block in blocks(page) for each in commands(block)):
        parse_options(command.words)
        if command.runs and not ONLY_PARSED.search(" ".join(command.words)):
            reader.type(command.words)


@each_page(runs_python)
def test_python(page, reader):
    reader.run_python("\n".join(block.text for block in blocks(page) if runs_python(block)))


def parse_options(words):
    """Raise for an option or a subcommand of ours that does not exist."""
    program, *arguments = words
    if program not in ("jfr-read", "recorder"):
        return
    command = build_command() if program == "jfr-read" else recorder_command
    if program == "recorder" and arguments and not arguments[0].startswith("-"):
        _, command, arguments = command.resolve_command(click.Context(command), arguments)
    command.make_parser(click.Context(command)).parse_args(arguments)


@pytest.mark.parametrize(
    "line", ["jfr-read out.jfr --leeks", "recorder detach", "recorder stop -x"]
)
def test_a_wrong_example_would_be_noticed(line):
    with pytest.raises(click.UsageError):
        parse_options(line.split())


def write_leak(path, pid):
    """For a minute, 1 MiB a second leaks beside a buffer that stays and a block that is freed."""

    def malloc(writer, second, address, method):
        frames = [
            Frame("libc.so.6", "malloc", type="Native"),
            Frame("libz.so.1", "init", type="Native"),
        ]
        stack = StackTrace((*frames, Frame("shop.Export", method, 41)))
        writer.write(
            Malloc(second * 10**9, Thread("main", 1), stack, address, 1 << 20, 1.0, 1 << 20)
        )

    start = datetime(2026, 1, 1, tzinfo=timezone.utc)
    with jfr.Writer(path, start=start) as writer:
        writer.write(
            RecordingEvent(0, str(pid), 1, 0, "web", pid, start, start, "java", "glibc", "1")
        )
        malloc(writer, 0, 16, "warmUp")
        malloc(writer, 0, 32, "churn")
        writer.write(Free(1, None, None, 32))
        for second in range(1, 61):
            malloc(writer, second, 64 * second, "compress")


def test_the_duckdb_query_names_the_leak(tmp_path, monkeypatch):
    (query,) = [block.text for block in blocks(ROOT / "docs/outputs.md") if block.language == "sql"]
    monkeypatch.chdir(tmp_path)
    Path("recordings").mkdir()
    for pid in (1, 2):
        write_leak(f"recordings/{pid}.jfr", pid)
    jfr_read("recordings/", "--leaks", "--parquet", "sites.parquet")
    hourly = pytest.approx(2 * 3600, rel=0.05)
    assert duckdb.sql(query).fetchall() == [
        ("shop.Export.compress", "libz.so.1", 120 << 20, hourly, 2)
    ]


def test_the_parquet_table_is_documented_column_by_column():
    section = (
        (ROOT / "docs/outputs.md").read_text().partition("## Parquet")[2].partition("\n## ")[0]
    )
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", section)
    assert re.findall(r"\w+", " ".join(first_cells)) == SCHEMA.names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_broken_link_would_be_noticed(tmp_path):
    (tmp_path / "other.md").write_text("## The agent's `rate`\n```sh\n# comment\n```\n")
    good = ["other.md", "other.md#the-agents-rate", "#here", "https://example.org/#top"]
    bad = ["gone.md", "gone.md#here", "other.md#here", "other.md#comment", "#the-agents-rate"]
    page = tmp_path / "page.md"
    page.write_text("# Here\n" + " ".join(f"[text]({link})" for link in good + bad))
    assert broken_links(page) == bad


def test_the_readme_lists_each_page_once():
    table = (ROOT / "README.md").read_text().partition("## Docs")[2]
    listed = re.findall(r"\]\((docs/[^)#]+)", table)
    assert sorted(ROOT / name for name in listed) == sorted(ROOT.glob("docs/*.md"))
