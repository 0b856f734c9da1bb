"""The page of a service with long names and deep stacks, in Chromium and in Firefox."""

import functools
import json
import random

import pytest
from click.testing import CliRunner
from selenium.webdriver import Keys

import jfr
from jfr.cli.command import build_command
from jfr.replay import bundles
from jfr.report.units import size
from tests.support.branching import ROUTES, write_branching
from tests.support.synthetic import KIB, MIB
from tests.support.webdriver import Tab, start_browser
from tests.support.webshop import BURST, LEAK, SERVICE, write_webshop

WIDTHS = (600, 960, 1280)
# The characters of each name that lie within its box, which cuts off the rest.
VISIBLE_TEXTS = """
return [...document.querySelectorAll(arguments[0])].map((name) => {
  const [box, text] = [name.getBoundingClientRect(), name.querySelector("bdi").firstChild];
  const range = document.createRange();
  return [...text.data].filter((_, at) => {
    range.setStart(text, at);
    range.setEnd(text, at + 1);
    const { left, right } = range.getBoundingClientRect();
    return left >= box.left && right <= Math.min(box.right + 1, innerWidth);
  }).join("");
});
"""
CUT_OFF = """
return [...document.querySelectorAll(arguments[0])].filter((each) => {
  const { right, bottom } = each.getBoundingClientRect();
  const isClipped = each.clientWidth && each.scrollWidth > each.clientWidth + 1;
  return isClipped || right > innerWidth || (arguments[1] && bottom > innerHeight);
}).map((each) => each.innerText);
"""
FLAME_COLOURS = """
const canvas = document.getElementById("flame-canvas");
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
const seen = new Set(new Uint32Array(data.buffer));
const pen = document.createElement("canvas").getContext("2d");
return ["java", "native", "match", "rise", "fall"].filter((name) => {
  canvas.style.color = `var(--${name})`;
  pen.fillStyle = getComputedStyle(canvas).color;
  pen.fillRect(0, 0, 1, 1);
  return seen.has(new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer)[0]);
});
"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request):
    with start_browser(request.param) as running:
        yield running


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """The page and the JSON for some options. `BASE` stands for a recording to compare with."""
    folder = tmp_path_factory.mktemp("webshop")
    now = write_webshop(folder / "tuesday.jfr")
    base = write_webshop(folder / "monday.jfr", leak=64 * KIB, cache=4 * MIB)

    @functools.cache
    def render(options):
        page = folder / f"{len(list(folder.iterdir()))}.html"
        words = [str(now), *options.replace("BASE", str(base)).split()]
        done = CliRunner().invoke(build_command(), [*words, "--html", str(page), "--json"])
        assert done.exit_code == 0, done.output
        return page, json.loads(done.stdout)

    return render


@pytest.fixture
def show(driver, rendered):
    return lambda options, width=1280, address="": Tab(driver, rendered(options)[0], width, address)


def listed(tab):
    return tab.texts("tr.site button")


def column(tab, title):
    index = tab.texts("#sites-head th").index(title)
    return [cell.split("\n")[0] for cell in tab.texts(f"tr.site td:nth-child({index + 1})")]


def figures(tab):
    return {each.split("\n")[0]: each.split("\n")[1:] for each in tab.texts("#figures > div")}


def legend(tab):
    return dict(
        zip(*(tab.texts(f"#timeline-legend .{e}") for e in ("name", "amount")), strict=True)
    )


def number(text):
    value, unit = text.replace("−", "-").removesuffix("/s").split()
    return float(value) * 1024 ** ["B", "KiB", "MiB", "GiB"].index(unit)


def drag(tab, start, end):
    axis = tab.in_view(tab.one("#timeline-chart .grid"))
    width = tab.run("return arguments[0].getBoundingClientRect().width", axis)
    pointer = tab.actions().move_to_element_with_offset(axis, round(width * (start - 0.5)), -40)
    pointer.click_and_hold().move_by_offset(round(width * (end - start)), 0).release().perform()


@pytest.mark.parametrize("width", WIDTHS)
def test_the_first_screen_has_the_whole_answer(show, width):
    tab = show("--diagnose", width)
    assert "512 KiB/s" in tab.text("#conclusion")
    assert tab.texts("#lead dd")[0] == LEAK
    assert "try-with-resources" in tab.texts("#lead dd")[1]
    assert figures(tab)["Growing"] == ["512 KiB/s", "allocated"]
    assert tab.run(CUT_OFF, "#conclusion p, #lead dd, #figures dd", True) == []
    assert tab.run("return document.documentElement.scrollWidth <= innerWidth")

    tab.click("#lead a")
    assert tab.texts("tr.open button") == [LEAK]
    assert tab.run(CUT_OFF, "tr.open", True) == []
    assert tab.run(CUT_OFF, "tr.detail p, tr.site td:not(:first-child)", False) == []


@pytest.mark.parametrize("options", ["--leaks", "--leaks --diff BASE"])
@pytest.mark.parametrize("width", WIDTHS)
def test_names_keep_their_ends_and_give_the_whole_on_hover_and_focus(show, width, options):
    tab = show(options, width)
    for selector, count in (("tr.site button", 24), ("#timeline-legend button", 7)):
        visible = tab.run(VISIBLE_TEXTS, selector)
        assert len(set(visible)) == count
        for shown, whole in zip(visible, tab.texts(selector), strict=True):
            assert shown.endswith(whole.removeprefix(SERVICE))

    name = tab.in_view(tab.one("tr.site button"))
    assert tab.run(VISIBLE_TEXTS, "tr.site button")[0] != LEAK
    tab.actions().move_to_element(name).perform()
    assert tab.text("#tooltip:not([hidden])") == LEAK
    tab.actions().move_to_element(tab.one("#sites-head th")).perform()
    assert not tab.all("#tooltip:not([hidden])")
    tab.run(
        "[...document.querySelectorAll('#sites-head button')].findLast(e => e.offsetWidth).focus()"
    )
    tab.press(Keys.TAB)
    assert tab.text("#tooltip:not([hidden])") == LEAK


@pytest.mark.parametrize("width", WIDTHS)
def test_a_range_says_what_it_counts_and_resets_beside_the_chart(show, width):
    kept, allocated = 120 * 326 * KIB, 120 * 826 * KIB + 165 * MIB
    for view, name, amount in (
        ("--leaks", "Not freed, from range", kept),
        ("--allocs", "Allocated in range", allocated),
    ):
        tab = show(view, width)
        drag(tab, 0.25, 0.75)
        assert number(figures(tab)[name][0]) == pytest.approx(amount, rel=0.04)
        tab.click("#timeline #range-reset")
        assert name not in figures(tab)


def test_the_legend_of_a_peak_is_that_of_the_peak(show):
    assert legend(show("--peak"))[BURST] == "165 MiB"


def test_there_is_one_count_of_places_and_one_rate_whatever_is_listed(show):
    tab = show("--leaks --top 1")
    assert figures(tab)["Growing"] == ["652 KiB/s", "allocated, at 3 places"]
    assert "652 KiB/s" in tab.text("#conclusion")
    assert "Of 3 places" in tab.text("#reasons")


@pytest.mark.parametrize("width", WIDTHS)
def test_a_diff_looks_like_one(show, width):
    tab = show("--leaks --diff BASE", width)
    now, base = tab.texts("#subject p")
    assert now.startswith("Now: tuesday.jfr")
    assert base.startswith("Base: monday.jfr")
    assert next(iter(figures(tab))) == "Change"
    assert tab.texts("#sites-head [aria-sort=descending]") == ["Change"]
    changes = list(map(number, column(tab, "Change")))
    assert changes == sorted(changes, reverse=True)
    assert changes[0] > 0 > changes[-1]
    assert tab.run(FLAME_COLOURS) == ["rise", "fall"]


def state(tab):
    controls = "return [...document.querySelectorAll('input, select')].map(each => each.value)"
    pressed = tab.texts("[aria-pressed=true], #zoom-reset:enabled, tr.open button")
    return tab.run(controls), pressed, listed(tab), tab.text("#flame-status")


@pytest.mark.parametrize("width", WIDTHS)
def test_reload_back_and_a_link_keep_the_view(show, width):
    tab = show("--leaks", width)
    steps = [
        lambda: drag(tab, 0.25, 0.75),
        lambda: tab.click("#verdicts button", "growing"),
        lambda: tab.click("#invert"),
        lambda: tab.in_view(tab.one("#flame-canvas")).send_keys(Keys.HOME, Keys.DOWN, Keys.ENTER),
        lambda: tab.one("#search").send_keys("sign"),
        lambda: tab.click("tr.site button"),
    ]
    states = [state(tab)]
    for step in steps:
        step()
        assert state(tab) != states[-1]
        states.append(state(tab))
    link = tab.run("return location.hash")

    tab.driver.refresh()
    tab.wait_until_ready()
    assert state(tab) == states.pop()
    last = state(tab)
    for earlier in reversed(states):
        tab.driver.back()
        tab.wait(lambda earlier=earlier: state(tab) == earlier)
    assert state(show("--leaks", width, link)) == last
    assert state(show("--leaks", width, "#range=9.2&zoom=99999&open=x&verdict=no")) == states[0]


def test_copy_has_the_figures_and_needs_no_clipboard_api(show):
    tab = show("--leaks", address="#open=0")
    tab.run("""
        Object.defineProperty(navigator, "clipboard", { value: undefined });
        addEventListener("copy", ({ target }) => (window.copied = target.value));
    """)
    tab.click("tr.detail button")
    tab.wait(lambda: tab.text("tr.detail button") == "Copied")
    place, facts, *frames = tab.run("return window.copied").split("\n")
    assert (place, facts) == (LEAK, "60.0 MiB allocated, growing, 512 KiB/s")
    assert len(frames) >= 60

    tab.run("document.execCommand = () => false")
    tab.click("tr.detail button")
    tab.wait(lambda: "failed" in tab.text("tr.detail button"))


@pytest.mark.parametrize("width", WIDTHS)
def test_search_finds_what_is_printed_and_escape_clears_only_it(show, width):
    tab = show("--leaks", width)
    box = tab.in_view(tab.one("#search"))
    tab.one("#flame-canvas").send_keys(Keys.ENTER)
    for text in ("zlib", "Service.compressInvoices:5", "libzip.so"):
        box.send_keys(text)
        assert listed(tab) == [LEAK]
        box.send_keys(Keys.ESCAPE)
        assert len(listed(tab)) == 24
        assert tab.all("#zoom-reset:enabled")
    for text in ("Filter55.", "deflateInit2_"):  # Sixty rows apart.
        box.send_keys(Keys.ESCAPE, text)
        assert "match" in tab.run(FLAME_COLOURS)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_flame_graph_opens_where_it_branches_and_works_from_the_keyboard(show, width):
    tab = show("--leaks", width)
    assert tab.run(FLAME_COLOURS) == ["java", "native"]
    tab.run("document.getElementById('invert').focus()")

    def announced(*keys):
        tab.press(*keys)
        return tab.text("#flame-focus[aria-live]").split(" · ")[:2]

    assert announced(Keys.TAB)[0].endswith("OrderExportController.post")
    assert announced(Keys.DOWN) == [f"{SERVICE}.compressInvoices", "60.0 MiB"]
    assert announced(Keys.RIGHT) == [f"{SERVICE}.sign", "16.4 MiB"]
    tab.press(Keys.ENTER)
    assert listed(tab) == [f"{SERVICE}.sign:12", f"{SERVICE}.sign:13"]
    assert announced(Keys.UP)[0].endswith(".post")
    assert announced(Keys.ESCAPE, Keys.HOME) == ["all", "99.0 MiB"]
    assert len(listed(tab)) == 24


def test_a_verdict_filters_the_chart_too_and_is_explained(show):
    tab = show("--leaks")
    assert "steady has levelled off" in tab.text("#verdict-words")
    tab.click("#verdicts button", "growing")
    assert list(legend(tab)) == listed(tab) == [LEAK, f"{SERVICE}.sign:12", f"{SERVICE}.sign:13"]
    assert len(tab.all("#timeline-chart .area")) == 3


def random_options(seed):
    pick = random.Random(seed).choice
    view = ["--leaks", "--allocs", "--peak"][seed % 3]
    return " ".join(
        [
            view,
            pick(["", "--top 1", "--top 2", "--top 10"]),
            pick(["", "", "--group-by library", "--group-by thread", "--group-by code"]),
            pick(["", "", "--include *sign*", "--exclude *compress*"]),
            pick(["", "", "--from 20s", "--to 90s"]),
            pick(["", "", "--diff BASE"]),
        ]
    )


@pytest.mark.parametrize("options", [random_options(seed) for seed in range(12)])
def test_every_part_of_the_page_agrees_with_the_json(show, rendered, options):
    tab, truth = show(options), rendered(options)[1]
    total, about = truth["total_bytes"], functools.partial(pytest.approx, rel=0.01)
    headline = figures(tab)
    [name] = {"Not freed", "Allocated", "At the peak"} & set(headline)
    assert headline[name][0] == size(total)
    assert tab.text("#flame-status").startswith(size(total))
    assert tab.text("#sites-status").endswith(size(total))
    while tab.all("#sites-more:not([hidden])"):
        tab.click("#sites-more")
    rows = column(tab, "Allocated")
    assert sum(map(number, rows)) == about(total)
    assert {size(site["bytes"]) for site in truth["sites"]} <= set(rows)
    amounts = list(map(number, legend(tab).values()))
    assert all(amounts)
    if name != "Allocated":  # There the chart has what is live.
        assert sum(amounts) == about(total)
    if "Growing" in headline:
        assert headline["Growing"][0] in tab.text("#conclusion")
    if "BASE" in options:
        change = truth["change_bytes"]
        assert number(headline["Change"][0]) == about(change)
        assert sum(map(number, column(tab, "Change"))) == pytest.approx(change, abs=total / 100)


def test_a_bundle_is_one_row_whose_stacks_are_all_drawn_and_found(driver, tmp_path, monkeypatch):
    recording, page = write_branching(tmp_path / "out.jfr"), tmp_path / "page.html"
    chosen = jfr.leaks(recording, include="*.Left.step7")
    monkeypatch.setattr(bundles, "MOST_STACKS_ALONE", 50)
    page.write_bytes(jfr.html_report(jfr.leaks(recording, keeps_bundles=True)))
    tab = Tab(driver, page, 1280, "")
    assert len(listed(tab)) < 20
    tab.one("#search").send_keys("Left.step7")
    status = f"{len(chosen.sites)} of {2 * ROUTES} stacks, {size(chosen.total.bytes)}"
    assert tab.texts("#sites-status") == [status]
