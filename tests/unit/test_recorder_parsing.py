"""The small parsers in `recorder`, on good and on damaged input."""

import random
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from recorder.agent.options import from_keywords
from recorder.agent.status import Status, parse_reply
from recorder.errors import RecorderError
from recorder.jvm.perfdata import parse_counters
from recorder.jvm.protocol import load_failure
from recorder.output.file import new_file
from recorder.target.elf import read_elf
from recorder.target.platform import Platform, platform_of_program, read_program
from tests.support import c_program
from tests.support.attaching import attached_command, ready


def damaged(data: bytes, within: int):
    generator = random.Random(1)
    for _ in range(300):
        copy = bytearray(data[: generator.choice([len(data), generator.randrange(within)])])
        for _ in range(8 if copy else 0):
            copy[generator.randrange(min(within, len(copy)))] = generator.randrange(256)
        yield bytes(copy)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("0\n0\n", None),
        ("0\nreturn code: 0\n", None),
        ("0\n1\n", "socket"),
        ("0\nreturn code: -1\n", "socket"),
        ("-1\n", "status -1"),
        ("0\n/a.so was not loaded.\nno such file\n", "not loaded. no such file"),
        ("0\n", "no reason"),
        ("", "closed the connection"),
    ],
)
def test_replies_to_load(reply, reason):
    assert load_failure(reply) is None if reason is None else reason in load_failure(reply)


def test_counters(jdk, launch):
    jvm = ready(launch(attached_command(jdk)))
    data = next(Path("/tmp").glob(f"hsperfdata_*/{jvm.pid}")).read_bytes()
    whole = parse_counters(data)

    assert whole["sun.rt.javaCommand"] == "Attached" and whole["sun.rt.vmInitDoneTime"] > 0
    assert all(len(parse_counters(copy)) <= len(data) // 20 for copy in damaged(data, 400))


def test_a_damaged_program_is_none_or_an_elf():
    data = Path(sys.executable).read_bytes()[:4096]
    results = [read_elf(lambda at, size, d=d: d[at : at + size]) for d in damaged(data, 700)]
    assert None in results and any(results)


@pytest.mark.parametrize(("compiler", "libc"), [("cc", "glibc"), ("musl-gcc", "musl")])
def test_a_programs_c_library(compiler, libc):
    elf = read_program(str(c_program("attached", compiler=compiler)))
    assert platform_of_program(elf, "it", "attached") == Platform(elf.arch, libc)


def test_keywords():
    keywords = {"nofree": True, "nommap": False, "nativemem": 0, "rotate": timedelta(seconds=2)}
    words = from_keywords(keywords | {"label": {"a": "1,2\\"}})
    assert words == ["nofree", "nativemem=0", "rotate=2000ms", "label=a:1\\,2\\\\"]


def test_replies_of_another_version_of_the_agent():
    assert Status.from_reply(parse_reply(b'{"ok": true, "samples": 3, "new": 1}')).samples == 3
    for line in (b"", b"[]", b'{"ok": false}'):
        with pytest.raises(RecorderError, match="not understood"):
            parse_reply(line)


def test_a_failed_start_puts_the_earlier_file_back(tmp_path):
    path = tmp_path / "out.jfr"
    path.write_text("earlier")
    with pytest.raises(RecorderError), new_file(path) as (_, earlier):
        assert earlier.read_text() == "earlier"
        raise RecorderError

    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("out.jfr", "earlier")
    ]
