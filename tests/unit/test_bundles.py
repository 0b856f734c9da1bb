"""A recording of many stacks tells the same in bundles as it does stack by stack."""

import pytest

import jfr
from jfr.export import collapsed, flame
from jfr.read import stack_table
from jfr.replay import bundles
from jfr.report.text import text_report
from tests.support import jfr_read
from tests.support.branching import CACHE, LEAK, ROUTES, write_branching


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_branching(tmp_path_factory.mktemp("branching") / "out.jfr")


@pytest.fixture
def both(monkeypatch):
    """The result of a call with each stack alone, and with most of them in bundles."""

    def call(analyze):
        alone = analyze()
        with monkeypatch.context() as patch:
            patch.setattr(bundles, "MOST_STACKS_ALONE", 50)
            return alone, analyze()

    return call


def figures(report):
    return {
        (site.key, site.truncated): (
            *(site.estimate, site.allocated, site.histogram, site.threads, site.place),
            site.timeline.counted.tolist(),
        )
        for site in report.sites
    }


@pytest.mark.parametrize("view", [jfr.leaks, jfr.allocs, jfr.peak])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"include": "*.Left.step3"},
        {"exclude": "*.Left.step1"},
        {"begin": 5},
        {"own": "com.web"},
    ],
)
def test_each_stack_keeps_its_own_figures(both, recording, view, options):
    alone, bundled = both(lambda: view(recording, **options))
    assert len(alone.sites) > 50
    assert figures(bundled) == figures(alone)


@pytest.mark.parametrize("group_by", ["caller", "code", "library"])
def test_groups_have_the_same_bytes(both, recording, group_by):
    reports = both(lambda: jfr.allocs(recording, group_by=group_by, keeps_bundles=True))
    alone, bundled = ({site.group: site.bytes for site in each.sites} for each in reports)
    assert bundled == alone


def test_the_answer_is_the_same(both, recording):
    alone, bundled = both(lambda: jfr.leaks(recording, keeps_bundles=True))
    assert (
        len(bundled.sites) < 20 < ROUTES < len(alone.sites) == sum(s.stacks for s in bundled.sites)
    )
    for report in alone, bundled:
        headline, place = text_report(report).splitlines()[:2]
        assert headline.startswith("Leak: 16.0 MiB in 20.0 s")
        assert place == f"It comes from {LEAK}:10."
    assert "small stacks that end alike" in text_report(bundled)
    verdicts = {(site.place.name, site.verdict) for site in bundled.sites if site.stacks > 1}
    assert verdicts == {(LEAK, "growing"), (CACHE, "steady")}


def test_a_bundles_rate_is_shared_out_among_its_stacks(both, recording):
    reports = both(lambda: jfr.leaks(recording))
    alone, bundled = ([s for s in each.sites if s.verdict == "growing"] for each in reports)
    assert {site.place.name for site in bundled} == {LEAK}
    rates = [sum(site.bytes_per_second for site in each) for each in (alone, bundled)]
    assert rates[1] == pytest.approx(rates[0], rel=0.02)
    assert all(site.diagnosis.evidence.startswith("Judged with") for site in bundled)


@pytest.mark.parametrize("options", [{}, {"profile": "profiler.Malloc:size"}])
def test_collapsed_stacks_are_the_same(both, recording, options):
    reports = both(lambda: jfr.allocs(recording, keeps_bundles=True, **options))
    assert len(reports[1].sites) < 20
    alone, bundled = (sorted(collapsed.render(each).splitlines()) for each in reports)
    assert bundled == alone
    assert any(line.startswith(b"[truncated];") for line in alone)


@pytest.mark.parametrize("words", [[], ["--exclude", "*.Left.step1"], ["--top", 3], ["--to", "5s"]])
def test_a_profile_that_is_only_drawn_has_the_same_stacks(recording, tmp_path, words):
    words = [recording, "--profile", "profiler.Malloc:size", *words, "--collapsed"]
    jfr_read(*words, tmp_path / "beside_report")
    drawn = sorted(jfr_read(*words, "-").stdout.splitlines())
    assert len(drawn) > 3 and drawn == sorted((tmp_path / "beside_report").read_text().splitlines())


def test_an_output_without_members_blames_no_single_caller(both, recording):
    _, bundled = both(lambda: jfr.leaks(recording, keeps_bundles=True))
    assert b"[many callers]" in flame.render(bundled)


def test_recordings_are_compared_and_merged_stack_by_stack(both, recording, tmp_path):
    other = write_branching(tmp_path / "other.jfr", pid=7)
    for sources, base in ([recording, other], None), (recording, other):
        alone, bundled = both(lambda: jfr.leaks(sources, base=base, keeps_bundles=True))  # noqa: B023
        assert figures(bundled) == figures(alone)


def test_too_many_stacks_are_refused_with_a_way_out(recording, monkeypatch):
    monkeypatch.setattr(stack_table, "MOST_STACKS", 100)
    with pytest.raises(jfr.JfrError, match=r"over 100 distinct stacks.*--from"):
        jfr.leaks(recording)
