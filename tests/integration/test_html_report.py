"""The HTML report as a reader uses it, in headless Chromium."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from jfr.export import html
from jfr.model.estimate import Estimate
from jfr.model.memory import PART_LABELS, Finding, Limit, Part, ResidentMemory
from jfr.model.report import Note
from jfr.model.sites import BlockClass, Change, Spread
from jfr.report.units import size
from tests.support import java_command, jfr_json, run
from tests.support.browser import chromium, opened
from tests.support.reports import (
    HOSTILE_NAMES,
    MAIN,
    hostile_report,
    report,
    shop_report,
    site,
    wide_report,
)

MIB = 1 << 20
FLAME_ROW = 20
ZLIB, CACHE, HANDLES = "shop.Export.compress:41", "shop.Cache.warm:9", "shop.Db.open:77"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    with ExitStack() as pages:

        def open_page(rendered, memory=None, of_memory=False, **options):
            path = tmp_path / "report.html"
            view = "memory" if of_memory else rendered.view
            path.write_bytes(html.render(replace(rendered, view=view, memory=memory)))
            return pages.enter_context(opened(browser, path, **options))

        yield open_page


def listed(page):
    return page.locator("tr.site button").all_inner_texts()


def column(page, title):
    index = page.locator("#sites-head th").all_inner_texts().index(title)
    cells = page.locator(f"tr.site td:nth-child({index + 1})").all_inner_texts()
    return [cell.split("\n")[0] for cell in cells]


def in_flame(page, share, row):
    width = page.locator("#flame-canvas").bounding_box()["width"]
    return {"x": width * share, "y": (row + 0.5) * FLAME_ROW}


def flame_tooltip(page, share, row):
    page.hover("#flame-canvas", position=in_flame(page, share, row))
    return page.inner_text("#tooltip")


def flame_colour(page, share, row):
    read = "(canvas, {x, y}) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    return page.eval_on_selector("#flame-canvas", read, in_flame(page, share, row))


def drag(page, chart, start, end):
    """From one share of the time axis to another."""
    page.locator(chart).scroll_into_view_if_needed()
    axis = page.locator(f"{chart} .grid").first.bounding_box()
    page.mouse.move(axis["x"] + axis["width"] * start, axis["y"] - 40)
    page.mouse.down()
    page.mouse.move(axis["x"] + axis["width"] * end, axis["y"] - 40, steps=2)
    page.mouse.up()


def growing_heap():
    """Each part has 10 MiB, and the Java heap gains another each second."""
    heap = Part("java_heap", 20 * MIB, tuple(range(10 * MIB, 21 * MIB, MIB)), MIB, growing=True)
    others = [Part(name, 10 * MIB, (10 * MIB,) * 11, 0, growing=False) for name in PART_LABELS]
    return ResidentMemory(
        rss=100 * MIB,
        parts=(heap, *others[1:]),
        seconds=tuple(range(11)),
        bytes_per_second=MIB,
        conclusion="Only the Java heap grows.",
        findings=(Finding("java_heap", "The heap grows.", ("By 1 MiB/s.",), "Take a heap dump."),),
        limit=Limit(128 * MIB, of_container=True, seconds_left=28),
        swap=0,
        threads=20,
        mapping_count=200,
        mapping_limit=65530,
        reserved_bytes=0,
        malloc_before_recording=None,
        folders=(),
        notes=(),
    )


def test_it_leads_with_the_conclusion_and_lists_the_sites(show):
    page = show(shop_report(notes=(Note("x", "Some frees were not seen."),)))
    assert "shop.Export.compress" in page.inner_text("#lead")
    assert "1000 KiB" in page.inner_text("#figures")
    assert "pid 4242 on web-1" in page.inner_text("#subject")
    assert page.inner_text("#notes") == "Some frees were not seen."
    assert listed(page) == [ZLIB, CACHE, HANDLES]
    assert column(page, "Verdict") == ["growing", "steady", "recent"]
    assert page.locator("#timeline-chart .area").count() == 3
    assert not page.is_visible("#memory")


def test_the_table_sorts_filters_and_opens(show):
    page = show(shop_report())
    page.click("th >> text=Blocks")
    assert column(page, "Blocks") == ["100", "10", "1"]
    page.click("th >> text=Blocks")
    assert listed(page) == [CACHE, ZLIB, HANDLES]
    page.click("#verdicts >> text=steady")
    assert listed(page) == [CACHE]
    page.click("#verdicts >> text=steady")
    page.click(f"#timeline-legend >> text={ZLIB}")
    detail = page.inner_text("tr.detail")
    for text in ("It looks growing.", "Call end().", "/src/deflate.c:301", "32 KiB to 64 KiB"):
        assert text in detail
    page.click("tr.site.open")
    assert page.locator("tr.detail").count() == 0


def test_the_flame_graph_zooms_searches_and_inverts(show):
    page = show(shop_report())
    assert flame_tooltip(page, 0.75, 2) == "shop.Cache.warm\n\n300 KiB · 30.0% · java"
    java, native = flame_colour(page, 0.5, 3), flame_colour(page, 0.5, 4)
    assert java == flame_colour(page, 0.5, 2) != native

    page.click("#flame-canvas", position=in_flame(page, 0.75, 2))
    assert listed(page) == [CACHE]
    assert flame_tooltip(page, 0.01, 3).startswith("cache_fill")
    page.keyboard.press("Escape")

    page.fill("#search", "DEFLATEINIT")
    assert page.inner_text("#flame-status") == "600 KiB of 1000 KiB match (60.0%)"
    assert listed(page) == [ZLIB]
    assert flame_colour(page, 0.5, 4) not in (java, native)
    page.fill("#search", "")

    page.click("#invert")
    assert flame_tooltip(page, 0.5, 1).startswith("malloc")
    assert flame_tooltip(page, 0.95, 2).startswith("open_handle")


def test_a_time_range_updates_the_rest(show):
    page = show(shop_report(), growing_heap())
    drag(page, "#timeline-chart", 0.9, 0.6)
    assert (page.input_value("#range-from"), page.input_value("#range-to")) == ("6", "9")
    assert (listed(page), column(page, "In range")) == ([ZLIB, HANDLES], ["180 KiB", "50.0 KiB"])
    assert "230 KiB" in page.inner_text("#figures")
    assert "180 KiB" in flame_tooltip(page, 0.5, 2)
    assert page.locator("#memory-legend li").last.inner_text() == "Java heap\n19.0 MiB\n+3.00 MiB"
    page.select_option("#range-to", "8")
    assert column(page, "In range") == ["120 KiB"]
    page.click("#range-reset")
    assert listed(page) == [ZLIB, CACHE, HANDLES]


def test_the_parts_of_rss_are_stacked_up_to_their_sum(show):
    page = show(shop_report(), growing_heap(), of_memory=True)
    assert page.inner_text("#conclusion").startswith("Only the Java heap grows.")
    assert page.inner_text("#memory-status").startswith("100 MiB at 10 s")
    assert "Take a heap dump." in page.inner_text("#memory-findings")
    assert page.locator("#memory-chart .area").count() == len(PART_LABELS)
    top, limit, floor = (
        page.eval_on_selector_all(f"#memory-chart {selector}", f"all => all.at({at}).getBBox().y")
        for selector, at in ((".area", -1), (".mark", 0), (".grid", 0))
    )
    assert (floor - top) / (floor - limit) == pytest.approx(100 / 128, abs=0.001)
    drag(page, "#memory-chart", 0.01, 0.5)
    assert listed(page) == [ZLIB, CACHE]


@pytest.mark.parametrize("options", ["nativemem=0", "nativemem=0,nofree"])
def test_pages_of_a_real_jvm(browser, jdk, tmp_path, options):
    recording, path = tmp_path / "out.jfr", tmp_path / "report.html"
    run(java_command(jdk, "Shop", agent=f"{options},file={recording}"))
    frees = "nofree" not in options

    sites = jfr_json(recording, "--allocs", "--no-symbols", "--html", path)["sites"]
    with opened(browser, path) as page:
        assert page.inner_text("#sites-status").startswith(f"{len(sites):,} stacks")
        assert page.inner_text("#timeline-title").startswith(
            "Allocated and live" if frees else "Allocated so far"
        )
        page.fill("#search", "Connections.borrow")
        assert listed(page)[0].startswith("Shop$Connections.borrow:")
        assert page.is_visible("#memory-chart")

    memory = jfr_json(recording, "--memory", "--no-symbols", "--html", path)
    with opened(browser, path) as page:
        assert page.inner_text("#memory-status").startswith(size(memory["rss"]))
        shown = page.locator("#memory-legend li .amount:nth-last-child(2)").all_inner_texts()
        assert shown[::-1] == [size(part) for part in memory["parts"].values() if part]
        assert page.is_visible("#sites") == frees


def test_light_and_dark(show):
    def looks(page):
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return background, flame_colour(page, 0.5, 2)

    light, dark = (show(shop_report(), color_scheme=scheme) for scheme in ("light", "dark"))
    assert all(a != b for a, b in zip(looks(light), looks(dark), strict=True))
    light.click("#theme")
    assert looks(light) == looks(dark)


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show(shop_report(), growing_heap(), width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_diff_shows_the_change(show):
    grew, same = Change(Estimate(), 2048, 1024, 3072), Change(Estimate(), 10, -100, 120)
    sites = [
        site([MAIN], 4096, [0], change=grew),
        site([replace(MAIN, line=1)], 8, [0], change=same),
    ]
    page = show(report(sites, change=grew))
    assert column(page, "Change") == ["+2.00 KiB", "+10 B"]
    assert "within noise" in page.locator("tr.site").last.inner_text()


def test_merged_lost_and_unlisted_sites(show):
    lost = (BlockClass("definitely_lost", 3000, 1), BlockClass("still_reachable", 1096, 1))
    merged = site([MAIN], 4096, [0], spread=Spread(5, 3, "pid 9 on web-2"), classes=lost)
    page = show(report([merged], unlisted=(site([], 512, [1]), site([MAIN], 512, [2]))))
    assert page.inner_text("#sites-status") == "3 stacks, 5.00 KiB"
    assert listed(page) == ["shop.App.main:12", "[sites not listed]"]
    assert (column(page, "Processes")[0], column(page, "Lost")[0]) == ("5", "2.93 KiB")
    page.click("tr.site")
    assert "growing in 3; the worst is pid 9 on web-2" in page.inner_text("tr.detail")


def test_a_report_without_sites_says_so(show):
    page = show(report([], times=(), processes=()))
    assert page.inner_text("#conclusion")
    assert not any(map(page.is_visible, ("#timeline", "#flame", "#sites")))


def test_hostile_names_stay_text(show):
    page = show(hostile_report())
    for row in page.locator("tr.site").all():
        row.click()
    assert HOSTILE_NAMES[0] in flame_tooltip(page, 0.05, 1)
    traces = page.evaluate("[window.hacked, document.images.length, document.scripts.length]")
    assert traces == [None, 0, 2]
    for place in ("#subject", "#notes", "#timeline-legend", "#sites-body"):
        assert HOSTILE_NAMES[1] in page.text_content(place)
        assert "\u202e" not in page.text_content(place)


def test_fifty_thousand_stacks_keep_the_page_small(show):
    page = show(wide_report(50_000))
    assert page.inner_text("#sites-status").startswith("50,000 stacks")
    page.fill("#search", "method3007")
    assert page.inner_text("#sites-status").startswith("200 of 50,000 stacks")
    page.fill("#search", "")
    page.click("#invert")
    page.click("#sites-head >> text=Allocated")
    assert column(page, "Allocated")[0] == "32 B"
    assert page.evaluate("document.querySelectorAll('*').length") < 2000


def test_a_size_halfway_between_two_figures_reads_as_in_the_text(show):
    sizes = [int(5.625 * MIB), int(5.375 * MIB), int(10.25 * MIB), int(100.5 * MIB), 1023]
    page = show(shop_report())
    assert page.evaluate("sizes => sizes.map(formatSize)", sizes) == list(map(size, sizes))
