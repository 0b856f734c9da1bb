"""What `jfr-read --leaks`, `--allocs` and `--peak` print, and how they exit."""

import json

import click
import pytest

import jfr
from jfr.cli.amounts import SIZE, TIME
from jfr.events.recorder import NoticeEvent, Statistics
from jfr.report.json import json_text
from jfr.report.text import TextOptions, text_report
from tests.support import jfr_json, jfr_read
from tests.support.synthetic import KIB, MIB, Script, stack, ticks

EXPORT = stack(
    "libz.so.1!0x5f10",
    "libz.so.1!deflateInit2_",
    "java.util.zip.Deflater.<init>:201",
    "com.shop.Export.csv:10",
    "java.lang.reflect.Method.invoke:568",
    "java.util.concurrent.ThreadPoolExecutor.runWorker:1136",
    "java.lang.Thread.run:840",
)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    script = Script(20)
    script.malloc(0.1, 100 * MIB, "com.shop.Cache.<init>:5")
    for time in script.every(0.25):
        script.malloc(time, 256 * KIB, EXPORT, thread="export")
    return script.write(tmp_path_factory.mktemp("shop") / "out.jfr")


def test_the_text_leads_with_the_leak_and_folds_boilerplate(shop):
    lines = jfr_read(shop, "--leaks").stdout.splitlines()
    assert lines[:3] == [
        "Probable leak: 20.0 MiB in 20.0 s, growing by 1.00 MiB/s (3.52 GiB an hour).",
        "It comes from com.shop.Export.csv:10, through deflateInit2_.",
        "Not freed in all: 120 MiB, of which 100 MiB is steady.",
    ]
    own = lines.index("    > com.shop.Export.csv:10")
    assert lines[own + 1].strip() == "... 3 frames"
    assert lines[own + 2].strip().startswith("Known cause: zlib streams.")
    unfolded = text_report(jfr.leaks(shop), TextOptions(full_stacks=True, histograms=True))
    assert "java.lang.Thread.run:840" in unfolded
    assert "256 KiB to 512 KiB           80" in unfolded


def test_what_is_listed_does_not_change_the_conclusion(shop):
    text = text_report(jfr.leaks(shop, top=1))
    assert text.startswith("Probable leak: 20.0 MiB")
    assert jfr.diagnose(shop).answer.conclusion.startswith("Probable leak: ")
    assert "Not shown: 20.0 MiB in 1 more site." in text
    assert "#2  20.0 MiB  growing" in text_report(jfr.leaks(shop), TextOptions(sites=1))


def test_json_has_the_documented_fields(shop):
    report = jfr_json(shop, "--leaks")
    assert report["total_bytes"] == 120 * MIB
    site = report["sites"][1]
    expected = dict.fromkeys(("bytes", "bytes_low", "bytes_high"), 20 * MIB)
    expected |= {"count": 80, "samples": 80, "kind": "malloc", "verdict": "growing"}
    assert site.items() >= (expected | {"bytes_per_second": MIB, "own_frame": 4}).items()
    assert [site["stack"][index] for index in (0, 4)] == [
        {"name": "malloc", "kind": "native", "library": "libc.so.6", "file": None, "line": None},
        {"name": "com.shop.Export.csv", "kind": "java", "library": None, "file": None, "line": 10},
    ]
    for view in (jfr.allocs, jfr.peak):
        other = json.loads("".join(json_text(view(shop))))
        assert other["total_bytes"] == 120 * MIB
        assert "verdict" not in other["sites"][0]


def test_fail_over_and_suppress(shop, tmp_path):
    over = jfr_read(shop, "--leaks", "--json", "--fail-over", "119m", status=3)
    assert json.loads(over.stdout)["total_bytes"] == 120 * MIB
    assert over.stderr == "jfr-read: the total of 120 MiB is over the limit of 119 MiB\n"
    (known := tmp_path / "known.txt").write_text("com.shop.Cache.*\n")
    passed = jfr_read(shop, "--leaks", "--fail-over", "20m", "--suppress", known)
    assert "Suppressions took away another 100 MiB." in passed.stdout
    same = jfr_read(shop, "--leaks", "--diff", shop, "--fail-over", "0")
    assert same.stdout.startswith("Not freed: 120 MiB, against 120 MiB in the base. No change.")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--fail-over", "much"], 2, "is no size"),
        (["--from", "8s", "--to", "2s"], 2, "time range is empty"),
        (["--from", "1h"], 1, "ends after 20.0 s"),
        (["--suppress", "missing.txt"], 1, "missing.txt: No such file"),
        (["--suppress", "out.jfr"], 1, "is no list of suppressions"),
    ],
)
def test_bad_input_gets_one_line(shop, arguments, status, words):
    done = jfr_read(shop, "--leaks", *arguments, status=status, cwd=shop.parent)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert words in done.stderr


def test_sizes_and_times_as_people_type_them():
    sizes = {"4096": 4096, "512k": 512 * KIB, "1.5 GiB": 1536 * MIB, "2MB": 2 * MIB, "7b": 7}
    assert {text: SIZE.convert(text, None, None) for text in sizes} == sizes
    times = {"2.5": 2.5, "500ms": 0.5, "90s": 90, "2min": 120, "1h15m": 4500, "1h 1": 3601}
    assert {text: TIME.convert(text, None, None) for text in times} == times
    for kind in (SIZE, TIME):
        for text in ("", "-1", "1x", "k", "1,5m", "nan", "12:30"):
            with pytest.raises(click.BadParameter):
                kind.convert(text, None, None)


def test_without_frees_only_allocations_can_be_told(tmp_path):
    script = Script()
    script.settings["nofree"] = "true"
    script.malloc(1, 100, "Shop.add:1")
    path = script.write(tmp_path / "out.jfr")
    assert jfr.allocs(path).total_bytes == 100
    for view in (jfr.leaks, jfr.peak):
        with pytest.raises(jfr.JfrError, match=r"holds no frees.*--allocs"):
            view(path)


def test_a_quiet_process_has_an_empty_report_and_another_kind_of_recording_none(tmp_path):
    quiet = Script().write(tmp_path / "quiet.jfr")
    for view in (jfr.leaks, jfr.allocs, jfr.peak):
        assert json.loads("".join(json_text(view(quiet))))["sites"] == []
        assert text_report(view(quiet)).startswith("No")
    with jfr.Writer(tmp_path / "other.jfr") as writer:
        writer.write(NoticeEvent(0, "", ""))
    with pytest.raises(jfr.JfrError, match="holds no native allocations"):
        jfr.leaks(tmp_path / "other.jfr")


def test_the_report_says_what_was_not_seen(tmp_path):
    script = Script(interval=512 * KIB)
    script.settings["minsize"] = "64"
    script.add(NoticeEvent(0, "static-allocator", "libdb.so has an allocator of its own."))
    script.add(Statistics(ticks(1), declinedSamples=1))
    losses = {"declinedSamples": 7, "declinedSize": 3 * MIB, "unseenFrees": 2, "truncatedStacks": 4}
    script.add(Statistics(ticks(9), highestInterval=8 * MIB, **losses))
    text = " ".join(text_report(jfr.leaks(script.write(tmp_path / "out.jfr"))).split())
    for words in (
        "libdb.so has an allocator of its own.",
        "no room for 7 samples, worth 3.00 MiB",
        "missed 2 frees",
        "cut short in 4 samples",
        "minsize=64",
        "A leak of under 24.0 MiB may have no sample.",
    ):
        assert words in text


@pytest.mark.parametrize("group_by", ["stack", "thread", "library"])
def test_hostile_names_stay_text(tmp_path, group_by):
    hostile = "\x1b]0;x\x07\x9b2J\r\n\u202e"
    script = Script()
    script.add(NoticeEvent(0, hostile, hostile))
    script.malloc(1, 100, stack(f"{hostile}!{hostile}", f"A{hostile}.b:1"), thread=hostile)
    report = jfr.leaks(script.write(tmp_path / "out.jfr"), group_by=group_by)
    assert all(line.isprintable() for line in text_report(report).split("\n"))
    assert "\\x1b]0;x\\x07\\x9b2J\\r\\n\\u202e" in text_report(report)
    document = "".join(json_text(report))
    assert document.rstrip("\n").isprintable()
    assert json.loads(document)["sites"][0]["stack"][1]["name"] == hostile
