"""The agent and `jfr-read` take the same spellings of sizes and times, from one table."""

import click
import pytest

import jfr
from jfr.cli.amounts import SIZE, TIME
from recorder.agent.options import check, escape
from recorder.errors import OptionError
from tests.support.scenarios import run_workload

# In bytes and in seconds. None: refused.
SIZES = {
    "4096": 4096,
    "007": 7,
    "10 B": 10,
    "512k": 512 << 10,
    "512 k": 512 << 10,
    " 512  KiB\n": 512 << 10,
    "2Kb": 2048,
    ".5m": 1 << 19,
    "1.m": 1 << 20,
    "1.5MiB": 3 << 19,
    "0.1g": 107_374_182,
    "2t": 2 << 40,
    "1.5": 2,
    "2.5b": 2,
    **dict.fromkeys(["", ".", "k", "-1", "+1", "1e3", "1,5m", "1..5", "1ki", "1 k b", "1k1"]),
    **dict.fromkeys(["1 024", "1m 512k", "30s", "٣", "1\N{KELVIN SIGN}"]),
}
TIMES = {
    "90": 90,
    "1.5": 1.5,
    "2500ms": 2.5,
    "30s": 30,
    "30 SEC": 30,
    ".5m": 30,
    "2.min": 120,
    "1h30m": 5400,
    "1h 30m": 5400,
    " 1 h 30 min\n": 5400,
    "1m30": 90,
    "1d2h3m4s5ms": 93_784.005,
    **dict.fromkeys(["", ".", "s", "-1s", "5w", "1 30", "1hm", "1.5.5s", "1:30", "1k", "1h,30m"]),
}
# The agent's option, the type of jfr-read's options, and the text of the agent's setting.
READERS = {
    "minsize": (SIZE, str),
    "duration": (TIME, lambda seconds: f"{round(seconds * 1000)} ms"),
}
CASES = [("minsize", *case) for case in SIZES.items()]
CASES += [("duration", *case) for case in TIMES.items()]


def settings(folder, options):
    events = jfr.open(run_workload(folder, options).file).events("jdk.ActiveSetting")
    return {event.name: event.value for event in events}


@pytest.mark.parametrize(("option", "typed", "value"), [c for c in CASES if c[2] is not None])
def test_both_read_the_same_value(option, typed, value, tmp_path):
    parameter, as_setting = READERS[option]
    assert parameter.convert(typed, None, None) == pytest.approx(value, rel=1e-12)
    written = settings(tmp_path, f"{option}={escape(typed)} depth=7")
    assert (written[option], written["depth"]) == (as_setting(value), "7")


@pytest.mark.parametrize(("option", "typed"), [c[:2] for c in CASES if c[2] is None])
def test_both_refuse(option, typed):
    with pytest.raises(click.BadParameter):
        READERS[option][0].convert(typed, None, None)
    with pytest.raises(OptionError):
        check([f"{option}={escape(typed)}"])


@pytest.mark.parametrize(
    ("typed", "setting"), [("10 m", "10485760"), ("10 min", "600000 ms"), ("1m 30s", "90000 ms")]
)
def test_rotation_is_by_size_where_it_could_be_either(typed, setting, tmp_path):
    assert settings(tmp_path, f"rotate={typed} keep=2")["rotate"] == setting


def test_a_misspelt_option_after_a_size_is_named():
    with pytest.raises(OptionError, match="unknown option 'nofre'"):
        check(["nativemem=512 k nofre"])
