"""The statistics that the agent's benchmark reports, and their way into the docs."""

import pytest
from click.testing import CliRunner

from benchmarks.agent import __main__ as command
from benchmarks.agent.figures import Figure, interleave, median_interval
from benchmarks.agent.real_work import Round, Stretch


@pytest.mark.parametrize(
    ("count", "ranks"), [(1, (1, 1)), (8, (1, 8)), (9, (2, 8)), (20, (6, 15)), (100, (40, 61))]
)
def test_the_interval_has_the_ranks_of_the_sign_test(count, ranks):
    assert median_interval(range(count, 0, -1)) == ranks


@pytest.mark.parametrize(
    ("limit", "verdict"), [(3, "met"), (2.5, "within the spread"), (0.5, "missed"), (None, "")]
)
def test_a_verdict_needs_the_whole_interval(limit, verdict):
    assert Figure.of("work", "tool", "ns", [1, 2, 3], limit).verdict == verdict


def test_each_variant_goes_first_in_turn():
    clock = iter(range(9))
    variants = dict.fromkeys("abc", lambda: next(clock))
    assert interleave(variants, 3) == {"a": [0, 5, 7], "b": [1, 3, 8], "c": [2, 4, 6]}


def test_a_round_of_twins_cancels_their_difference_and_the_hosts_drift():
    cost, slower_twin, slower_half = 1.01, 1.2, 1.5
    recorded = [Stretch(1, cost, 0), Stretch(1, cost * slower_twin * slower_half, 0)]
    plain = [Stretch(1, slower_twin, 0), Stretch(1, slower_half, 0)]
    assert Round(recorded, plain).ratio(lambda each: each.mean) == pytest.approx(cost)


def test_writing_some_rows_does_not_drop_the_others_from_the_docs(tmp_path, monkeypatch):
    for name in ("RESULTS", "PAGE", "CHART"):
        monkeypatch.setattr(command, name, tmp_path / name)
    result = CliRunner().invoke(command.main, ["file", "--write"])
    assert result.exit_code == 1
    assert "Measure these too: loop entries live threads" in result.output
    assert not any(tmp_path.iterdir())
