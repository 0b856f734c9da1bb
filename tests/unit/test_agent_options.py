"""The agent's option parser, through the settings that it writes and the errors that it gives."""

import pytest

import jfr
from recorder.agent.options import check
from recorder.errors import OptionError
from tests.support.scenarios import run_workload

DEFAULTS = {"enabled": "true", "nativemem": "524288", "rate": "5000", "depth": "2048"}


@pytest.mark.parametrize(
    ("typed", "settings"),
    [
        ("", DEFAULTS | {"cstack": "vm", "nofree": "false"}),
        ("nativemem", {"nativemem": "0", "rate": "0"}),
        ("nativemem=2K", {"nativemem": "2048"}),
        ("nativemem=1.5MiB nofree", {"nativemem": "1572864", "nofree": "true"}),
        ("nativemem=3,nativemem=1Gb", {"nativemem": "1073741824"}),
        ("nativemem=Auto nofree", {"nativemem": "auto", "nofree": "true"}),
        ("nativemem=auto,nativemem=2 k", {"nativemem": "2048"}),
        ("nativemem=auto,every=10", {"nativemem": "524288", "every": "10"}),
        ("cstack=default,depth=7", {"cstack": "vm", "depth": "7"}),
        ("duration=2m,rotate=2m", {"duration": "120000 ms", "rotate": "2097152"}),
        ("duration=90,rotate=2min,keep=3", {"duration": "90000 ms", "rotate": "120000 ms"}),
        ("start,event=nativemem,jfr", {"nativemem": "0"}),
        ("nativemem=2m,event=nativemem,jstackdepth=9", {"nativemem": "2097152", "depth": "9"}),
        ("rotate=1m,loop=10m,timeout=90", {"rotate": "600000 ms", "duration": "90000 ms"}),
        (r"label=team:a\, b", {"label": "team:a, b"}),
        ("function=operator new*,maxsize=1k", {"function": "operator new*", "maxsize": "1024"}),
    ],
)
def test_the_file_holds_the_values_in_force(typed, settings, tmp_path):
    events = jfr.open(run_workload(tmp_path, typed).file).events("jdk.ActiveSetting")
    written = {event.name: event.value for event in events}
    assert {name: written.get(name) for name in settings} == settings


@pytest.mark.parametrize(
    "typed",
    [
        "nativemem=-1",
        "nativemem=",
        "nativemem=12x",
        "nativemem=automatic",
        "nativemem=0.5",
        "nativemem=1e3",
        "nativemem=99999999999999999999",
        "nativemem=9999999999g",
        "nativemem=1025g",
        "natvemem=1k",
        "nofree=maybe",
        "cstack=lbr",
        "cstack",
        "depth=0",
        "depth=1k",
        "rate=-5",
        "every=0",
        "label=novalue",
        "function=mymalloc",
        "duration=0",
        "duration=5w",
        "rotate=60",
        "keep=3",
        "minsize=2k,maxsize=1k",
        "memlimit=1k",
    ],
)
def test_a_wrong_option_gets_one_line_that_names_it(typed):
    with pytest.raises(OptionError) as raised:
        check([typed], None)
    assert typed.split("=")[0] in str(raised.value)
    assert "\n" not in str(raised.value)
