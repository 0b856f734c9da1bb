"""Each output format, read back by the tool that it is for."""

import csv as csv_reader
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import duckdb
import pytest

from jfr.combine.selection import select
from jfr.export import collapsed, csv, flame, jeprof, parquet, pprof
from jfr.model.estimate import Estimate
from jfr.model.frames import NamedFrame
from jfr.model.query import Query
from jfr.model.sites import Change
from tests.support.profiles import jeprof_text, jeprof_total, pprof_text, pprof_total
from tests.support.reports import (
    HOSTILE_NAMES,
    KIB,
    MAIN,
    MALLOC,
    PROCESS,
    hostile_report,
    report,
    shop_report,
    site,
)

SVG = "{http://www.w3.org/2000/svg}"
HEAP_TOTALS = {
    "inuse_space": 1000 * KIB,
    "inuse_objects": 111,
    "alloc_space": (1000 + 120 + 50) * KIB,
    "alloc_objects": 118,
}


@pytest.fixture
def saved(tmp_path):
    def save(module, rendered):
        path = tmp_path / module.__name__
        path.write_bytes(module.render(rendered))
        return path

    return save


def csv_rows(rendered):
    return list(csv_reader.DictReader(io.StringIO(csv.render(rendered).decode(), newline="")))


def flame_boxes(rendered):
    """Each box's tooltip, left edge and width."""
    return [
        (
            box.find(f"{SVG}title").text,
            *(float(box.find(f"{SVG}rect").get(a)) for a in ("x", "width")),
        )
        for box in ElementTree.fromstring(flame.render(rendered)).iter(f"{SVG}g")
    ]


def test_collapsed_lists_callers_first():
    assert collapsed.render(shop_report()).decode().splitlines() == [
        "shop.App.main;shop.Export.compress;"
        "java.util.zip.Deflater.<init>;deflateInit2_;malloc 614400",
        "shop.App.main;shop.Cache.warm;cache_fill;malloc 307200",
        "shop.App.main;shop.Db.open;open_handle;malloc 102400",
    ]


def test_every_byte_of_the_total_has_a_stack():
    sites = [
        site([MALLOC, MAIN], 500, [0]),
        site([MALLOC, replace(MAIN, line=99)], 400, [0]),
        site([MALLOC], 300, [0], truncated=True),
        site([MALLOC, MAIN], 200, [0], group="worker-1"),
        site([], 100, [0]),
    ]
    rendered = collapsed.render(report(sites, unlisted=(site([MAIN], 7, [0]),)))
    assert rendered.decode().splitlines() == [
        "shop.App.main;malloc 900",
        "[truncated];malloc 300",
        "worker-1 200",
        "[no stack] 100",
        "[sites not listed] 7",
    ]


def test_a_function_without_a_symbol_is_named_with_its_library():
    sites = [site([NamedFrame("0x1a0", "native", library)], 8, [0]) for library in ("a.so", "b.so")]
    assert collapsed.render(report(sites)) == b"a.so+0x1a0 8\nb.so+0x1a0 8\n"


def test_csv_has_a_row_for_each_site():
    first, second, _ = csv_rows(shop_report())
    assert list(first)[:6] == ["pid", "stack_id", "bytes", "count", "histogram", "stack"]
    assert (first["pid"], first["bytes"], first["count"]) == ("4242", "614400", "10")
    assert (first["histogram"], first["verdict"]) == ("32768=10", "growing")
    assert second["stack"] == "malloc < cache_fill < shop.Cache.warm:9 < shop.App.main:12"


def test_csv_of_a_diff_has_the_change():
    change = Change(Estimate(), -5, -9, -1)
    (row,) = csv_rows(report([site([MAIN], 8, [0], change=change)], change=change))
    assert (row["change_bytes"], row["change_low"], row["change_high"]) == ("-5", "-9", "-1")


def test_a_stack_keeps_its_id_in_another_process():
    def ids(offset):
        frame = NamedFrame("grow", "native", "libx.so", offset=offset)
        sites = [site([frame, MAIN], 2 * offset, [0]), site([frame], offset, [0])]
        return [row["stack_id"] for row in csv_rows(report(sites))]

    assert ids(16) == ids(32)
    assert len(set(ids(16))) == 2


def test_flame_widths_are_bytes():
    boxes = {title.partition(": ")[0]: (x, width) for title, x, width in flame_boxes(shop_report())}
    whole = boxes["all"][1]
    for name, share in {"shop.App.main": 1, "deflateInit2_": 0.6, "cache_fill": 0.3}.items():
        assert boxes[name][1] == pytest.approx(share * whole, abs=1)
    assert boxes["shop.Db.open"][0] == pytest.approx(sum(boxes["shop.Cache.warm"]), abs=1)


def test_flame_draws_the_deepest_stack():
    assert len(flame_boxes(report([site([MAIN] * 2048, 8, [0])]))) == 2049


@pytest.mark.parametrize(("index", "total"), HEAP_TOTALS.items())
def test_pprof_and_jeprof_print_our_totals(saved, index, total):
    assert pprof_total(saved(pprof, shop_report()), index) == total
    assert jeprof_total(saved(jeprof, shop_report()), index) == total


def test_unlisted_sites_still_count_in_a_profile(saved):
    path = saved(pprof, select(shop_report(), Query(top=0)))
    assert {index: pprof_total(path, index) for index in HEAP_TOTALS} == HEAP_TOTALS


def test_pprof_has_names_files_and_lines(saved):
    text = pprof_text(saved(pprof, shop_report()), "-top", "-lines", "-unit=B")
    assert "Type: inuse_space" in text
    assert re.search(r"614400B +60.00% +deflateInit2_ /src/deflate.c:301", text)
    assert "java.util.zip.Deflater.<init>" in text


def test_jeprof_names_every_frame_without_a_binary(saved):
    text = jeprof_text(saved(jeprof, shop_report()))
    assert re.search(r"614400 +60.0% +60.0% +614400 +60.0% deflateInit2_", text)
    assert re.search(r"1024000 +100.0% shop.App.main", text)
    assert "java.util.zip.Deflater.[init]" in text
    assert "0x" not in text


def test_the_allocs_view_counts_what_was_allocated(saved):
    leaks = shop_report()
    sites = [replace(each, estimate=each.allocated) for each in (*leaks.sites, *leaks.released)]
    path = saved(pprof, report(sites, view="allocs"))
    assert "Type: alloc_space" in pprof_text(path, "-top")
    assert {index: pprof_total(path, index) for index in HEAP_TOTALS} == HEAP_TOTALS


def test_parquet_has_the_sites_and_their_process(saved):
    table = duckdb.read_parquet(str(saved(parquet, shop_report())))
    columns = "host, pid, labels['release'], caller, bytes, verdict, stack[2], histogram"
    assert table.select(columns).fetchall()[0] == (
        *("web-1", 4242, "7", "shop.Export.compress", 614400, "growing"),
        {
            "name": "deflateInit2_",
            "kind": "native",
            "library": "libz.so.1",
            "file": "/src/deflate.c",
            "line": 301,
        },
        [{"size": 32768, "count": 10.0, "bytes": 614400}],
    )


def test_merged_sites_name_no_single_process(saved):
    other = replace(PROCESS, host="web-2", labels=(("release", "7"), ("zone", "b")))
    merged = shop_report(processes=(PROCESS, other))
    table = duckdb.read_parquet(str(saved(parquet, merged)))
    assert table.select("host, pid, labels").fetchall()[0] == (None, None, {"release": "7"})
    assert csv_rows(merged)[0]["pid"] == ""


def test_a_report_without_sites_gives_sound_files(saved):
    empty = report([], processes=())
    assert collapsed.render(empty) == b""
    assert csv_rows(empty) == []
    assert len(flame_boxes(empty)) == 1
    assert pprof_total(saved(pprof, empty), "inuse_space") == 0
    assert jeprof_text(saved(jeprof, empty)) == ""
    assert duckdb.read_parquet(str(saved(parquet, empty))).fetchall() == []


class TestHostileNames:
    TOTAL = 1000 * len(HOSTILE_NAMES)

    def test_svg_has_no_element_of_theirs(self):
        tags = {each.tag for each in ElementTree.fromstring(flame.render(hostile_report())).iter()}
        assert tags == {SVG + tag for tag in ("svg", "style", "rect", "text", "g", "title")}
        assert any(HOSTILE_NAMES[0] in title for title, _, _ in flame_boxes(hostile_report()))

    @pytest.mark.parametrize("separator", ",;")
    def test_no_cell_is_a_formula(self, separator):
        lines = csv.render(hostile_report()).decode().splitlines()
        assert len(lines) == 1 + len(HOSTILE_NAMES)
        cells = [cell for row in csv_reader.reader(lines, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@", "\t"))]
        assert all(line.isprintable() for line in lines)

    def test_collapsed_keeps_its_lines_and_frames(self):
        lines = collapsed.render(hostile_report()).decode().splitlines()
        assert len(lines) == len(HOSTILE_NAMES)
        assert all(line.isprintable() and line.count(";") == 1 for line in lines)

    def test_profile_tools_count_right_and_print_only_text(self, saved):
        for_pprof, for_jeprof = saved(pprof, hostile_report()), saved(jeprof, hostile_report())
        assert pprof_total(for_pprof, "inuse_space") == self.TOTAL
        assert jeprof_total(for_jeprof, "inuse_space") == self.TOTAL
        printed = pprof_text(for_pprof, "-top", "-lines") + jeprof_text(for_jeprof)
        assert printed.replace("\n", "").isprintable()

    def test_parquet_keeps_them_as_they_are(self, saved):
        table = duckdb.read_parquet(str(saved(parquet, hostile_report())))
        names = {name for (name,) in table.select("stack[1].name").fetchall()}
        assert names == {name.replace("\ud800", "?") for name in HOSTILE_NAMES}
