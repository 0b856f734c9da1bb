"""Format 0.9, of Oracle JDK 7 and 8."""

import contextlib
import gzip
import random

import pytest

import jfr
from tests.support import cannot_run_here, jdk_events, jfr_json
from tests.support.old_format import chunk, disagreements
from tests.support.recordings import CORPUS

START = 1_500_000_000_000
RECORDING = chunk(START) + chunk(START + 6000)


def test_a_key_stands_for_the_constant_of_its_time(tmp_path):
    (tmp_path / "old.jfr").write_bytes(RECORDING)
    assert disagreements(tmp_path / "old.jfr") == {}
    events = list(jfr.open(gzip.compress(RECORDING)).events("JavaMonitorEnter"))
    assert [each.monitorClass.name for each in events] == ["shop/Cart", "shop/Till"] * 2
    assert (events[0].duration.nanos, events[0].note) == (500_000, "süß")
    assert jfr.thread_of(events[0].eventThread) == jfr.Thread("worker", 77, "worker", 12)
    assert jfr_json(tmp_path / "old.jfr")["formats"] == ["0.9"]
    assert jfr.profile(RECORDING, "lock").total_bytes == 4 * 500_000

    jfr.rewrite(RECORDING, tmp_path / "new.jfr")
    printed = jdk_events(tmp_path / "new.jfr")
    assert [e["values"]["monitorClass"]["name"] for e in printed] == ["shop/Cart", "shop/Till"] * 2


@pytest.mark.parametrize("name", ["jmc-7u40.jfr", "jmc-8u60.jfr"])
def test_real_ones_equal_jmc_field_by_field(name):
    if not CORPUS.exists():
        cannot_run_here("there is no corpus of public recordings in ../shared")
    assert disagreements(CORPUS / name) == {}


def test_what_is_cut_or_damaged_gets_our_errors():
    with pytest.raises(jfr.FormatError, match=r"format 0\.9 is cut"):
        jfr.open(RECORDING[:100])
    with pytest.warns(jfr.DamageWarning, match="the rest was left out"):
        assert jfr.open(RECORDING[:-5]).counts() == {"jdk.JavaMonitorEnter": 2}
    rng, readable = random.Random(9), 0
    for _ in range(60):
        data = bytearray(chunk(START))
        for _ in range(rng.choice([1, 3])):
            data[rng.randrange(8, len(data))] = rng.choice([0, 1, 7, 14, 255])
        with contextlib.suppress(jfr.JfrError):
            readable += bool([dict(e) for e in jfr.open(bytes(data), on_damage=print).events()])
    assert 0 < readable < 60
