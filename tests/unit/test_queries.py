"""Filters, grouping, ordering and comparison choose what they say."""

import codecs

import pytest

import jfr
from jfr.errors import UsageError
from jfr.model.frames import NamedFrame
from jfr.model.sites import SizeClass
from jfr.stacks.patterns import Patterns, read_patterns
from tests.support.synthetic import KIB, MIB, Script, by_name, stack

ZIP = ("libz.so.1!deflateInit2_", "java.util.zip.Deflater.<init>:201")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    script = Script()
    script.malloc(1, 8000, stack(*ZIP, "com.shop.Export.csv:10"), thread="export")
    script.malloc(3, 4000, stack(*ZIP, "com.shop.Export.xml:20"))
    script.malloc(5, 2000, stack("libz.so.1!inflateInit2_", "com.shop.Export.csv:10"))
    for time in (6, 7, 8):
        script.malloc(time, 100, stack("libdb.so!db_open", "com.shop.Cart.add:30"))
    script.free(9, script.malloc(2, MIB, stack("libdb.so!db_sort", "com.shop.Cart.list:40")))
    return script.write(tmp_path_factory.mktemp("shop") / "out.jfr", chunks=3)


@pytest.mark.parametrize(
    ("options", "listed", "total"),
    [
        ({}, [8000, 4000, 2000, 300], 14_300),
        ({"begin": 2}, [4000, 2000, 300], 6300),
        ({"end": 4}, [8000, 4000], 12_000),  # The block that is freed after 4 s is no leak.
        ({"begin": 4, "end": 6.5}, [2000, 100], 2100),
        ({"include": "Deflater"}, [8000, 4000], 12_000),
        ({"include": ["libdb.so", "*.xml"]}, [4000, 300], 4300),
        ({"include": "Export.*", "exclude": "Export.csv:10"}, [4000], 4000),
        ({"suppress": "Export"}, [300], 300),
        ({"min_alloc_size": 2000, "max_alloc_size": 4000}, [4000, 2000], 6000),
        ({"order_by": "count"}, [300, 8000, 4000, 2000], 14_300),
        ({"skip_size": 4000}, [8000, 4000], 14_300),
        ({"skip_count": 3}, [300], 14_300),
        ({"top": 1}, [8000], 14_300),
    ],
)
def test_options_choose_the_sites(shop, options, listed, total):
    report = jfr.leaks(shop, **options)
    assert [site.bytes for site in report.sites] == listed
    assert report.total_bytes == total == sum(listed) + report.omitted.bytes
    assert report.suppressed.bytes == (14_000 if "suppress" in options else 0)


@pytest.mark.parametrize(
    ("group_by", "groups"),
    [
        ("caller", {"deflateInit2_": 12_000, "inflateInit2_": 2000, "db_open": 300}),
        ("library", {"libz.so.1": 14_000, "libdb.so": 300}),
        ("thread", {"export": 8000, "main": 6300}),
        (
            "code",
            {"com.shop.Export.csv:10": 10_000, "com.shop.Export.xml:20": 4000}
            | {"com.shop.Cart.add:30": 300},
        ),
    ],
)
def test_grouping(shop, group_by, groups):
    assert {site.group: site.bytes for site in jfr.leaks(shop, group_by=group_by).sites} == groups


def test_a_histogram_has_powers_of_two(shop):
    site = jfr.allocs(shop, group_by="library", include="libz").sites[0]
    assert site.histogram == tuple(SizeClass(1024 << n, 1, 2000 << n) for n in range(3))


def test_a_peak_in_a_time_range_holds_older_blocks_too(shop):
    assert (jfr.peak(shop).total_bytes, jfr.peak(shop).peak_time) == (MIB + 14_300, 8)
    assert jfr.peak(shop, begin=3.5, end=4.5).total_bytes == MIB + 12_000
    assert jfr.peak(shop, begin=9.5).total_bytes == 14_300


def test_a_pattern_that_matches_nothing_is_pointed_out(shop):
    [note] = [n for n in jfr.leaks(shop, include="Deflate").notes if n.code == "unused-pattern"]
    assert "'Deflate'" in note.message


@pytest.mark.parametrize(
    "options",
    [
        {"begin": 5, "end": 5},
        {"begin": -1},
        {"min_alloc_size": 2, "max_alloc_size": 1},
        {"group_by": "colour"},
        {"order_by": "age"},
        {"exclude": " "},
    ],
)
def test_a_query_that_makes_no_sense_is_refused(shop, options):
    with pytest.raises(UsageError):
        jfr.leaks(shop, **options)


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("Cart", True),
        ("Car", False),
        ("Car*", True),
        ("Cart$Line.<init>", True),
        ("com.shop.*", True),
        ("*.<init>:12", True),
        ("<init>:1", False),
        ("C?rt", True),
        ("cart", False),
        ("[a-z]*", False),
        ("*", True),
        ("*o" * 40 + "x", False),
    ],
)
def test_patterns_match_whole_words(pattern, matches):
    frame = NamedFrame("com.shop." + "o" * 60 + ".Cart$Line.<init>", "java", line=12)
    assert Patterns([pattern]).match((frame,)) == matches


SUPPRESSIONS = "# known\ncom.shop.Café.*  # ticket 12\n\n\toperator new \n"


@pytest.mark.parametrize(
    "saved",
    [
        SUPPRESSIONS.encode(),
        SUPPRESSIONS.rstrip().encode("utf-8-sig"),
        SUPPRESSIONS.replace("\n", "\r\n").encode("cp1252") + b"\x1a",
        SUPPRESSIONS.replace("\n", "\r").replace(" ", "\xa0").encode(),
        SUPPRESSIONS.replace("é", "e\u0301").encode(),
        SUPPRESSIONS.encode("utf-16"),
        codecs.BOM_UTF16_BE + SUPPRESSIONS.encode("utf-16-be"),
        SUPPRESSIONS.encode("utf-16-le"),
        SUPPRESSIONS.encode("utf-32"),
    ],
    ids=lambda saved: saved[:12].hex(),
)
def test_suppressions_are_read_however_they_were_saved(tmp_path, saved):
    (tmp_path / "known.txt").write_bytes(saved)
    assert read_patterns(tmp_path / "known.txt") == ("com.shop.Café.*", "operator new")


def sampled(path, seed, megabytes_by_line):
    script = Script(interval=512 * KIB, seed=seed)
    for line, megabytes in megabytes_by_line.items():
        for time in script.every(10 / (megabytes * 16)):
            script.malloc(time, 64 * KIB, line)
    return script.write(path)


def test_a_diff_tells_change_from_noise(tmp_path):
    base = sampled(tmp_path / "a.jfr", 1, {"S.same:1": 100, "S.grew:2": 10, "S.fixed:3": 30})
    new = sampled(tmp_path / "b.jfr", 3, {"S.same:5": 100, "S.grew:2": 40, "S.added:4": 12})
    report = jfr.leaks(new, base=base)
    sites = by_name(report)
    assert list(sites) == ["S.grew", "S.added", "S.fixed", "S.same"]
    assert [site.change.significant for site in report.sites] == [True, True, True, False]
    for name, megabytes in {"S.grew": 30, "S.added": 12, "S.fixed": -30, "S.same": 0}.items():
        assert sites[name].change.bytes_low <= megabytes * MIB <= sites[name].change.bytes_high
    assert sum(site.change.bytes for site in report.sites) == report.change.bytes
    assert len(jfr.leaks(new, base=base, group_by="code").sites) == 4


def test_equal_workloads_differ_by_chance_one_time_in_twenty_at_most(tmp_path):
    lines = {f"S.site{number}:1": 5 for number in range(200)}
    base, new = (sampled(tmp_path / f"{seed}.jfr", seed, lines) for seed in (1, 2))
    assert sum(site.change.significant for site in jfr.leaks(new, base=base).sites) <= 10
