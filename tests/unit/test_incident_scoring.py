"""The incident suite's list of pairs, and how it scores an answer."""

import pytest

from incidents.catalog import SOURCES, Case, load_incidents
from incidents.programs import SHARED_SOURCES
from incidents.scoring import Grade, score
from incidents.table import row, totals
from incidents.trials import Outcome

INCIDENTS = load_incidents()
STATISTICS = INCIDENTS["rocksdb-statistics"]
LINES = STATISTICS.source.read_text().splitlines()


def place(text, name="shop.RocksStatistics.bytesRead"):
    return {"name": name, "line": next(n for n, line in enumerate(LINES, 1) if text in line)}


def answer(status, *findings):
    listed = [{"cause": cause, "place": frame} for cause, frame in findings]
    return {"status": status, "conclusion": "As it seems.", "findings": listed}


GETTER = place("options.statistics()")
CONSTRUCTOR = place("new Statistics()")


@pytest.mark.parametrize(
    ("mode", "said", "grade"),
    [
        ("leaking", answer("leak", ("malloc", GETTER)), Grade.RIGHT),
        ("leaking", answer("leak", ("malloc", CONSTRUCTOR), ("malloc", GETTER)), Grade.WRONG),
        ("leaking", answer("leak", ("retention", GETTER)), Grade.WRONG),
        ("leaking", answer("leak", ("unseen", CONSTRUCTOR)), Grade.WRONG),
        ("leaking", answer("no-leak", ("malloc", GETTER)), Grade.WRONG),
        ("leaking", answer("undecided", ("malloc", GETTER)), Grade.UNDECIDED),
        ("leaking", answer("leak", ("malloc", None)), Grade.UNDECIDED),
        ("leaking", answer("leak", ("unseen", None)), Grade.UNDECIDED),
        ("leaking", answer("leak"), Grade.UNDECIDED),
        ("fixed", answer("no-leak", ("cache", None)), Grade.RIGHT),
        ("fixed", answer("undecided"), Grade.UNDECIDED),
        ("fixed", answer("leak", ("unseen", None)), Grade.WRONG),
    ],
)
def test_grades(mode, said, grade):
    assert score(Case(STATISTICS, mode), said).grade is grade


@pytest.mark.parametrize(
    ("name", "grade"),
    [
        ("shop.RocksStatistics$Inner.lambda$run$0", Grade.RIGHT),
        ("shop.RocksStatisticsHelper.run", Grade.WRONG),
        ("org.rocksdb.Options.statistics", Grade.WRONG),
    ],
)
def test_the_line_must_be_in_the_programs_own_file(name, grade):
    said = answer("leak", ("malloc", place("options.statistics()", name)))
    assert score(Case(STATISTICS, "leaking"), said).grade is grade


def test_a_program_with_no_mark_must_get_no_place():
    case = Case(INCIDENTS["heap-cache"], "leaking")
    guess = {"name": "shop.HeapCache.main", "line": 14}
    assert score(case, answer("leak", ("java-heap", None))).grade is Grade.RIGHT
    assert score(case, answer("leak", ("java-heap", guess))).grade is Grade.WRONG


def test_the_modes_are_counted_apart_and_only_a_miss_is_explained():
    right = Outcome(Case(STATISTICS, "fixed"), answer=answer("no-leak"))
    wrong = Outcome(Case(STATISTICS, "leaking"), answer=answer("no-leak"))
    failed = Outcome(Case(STATISTICS, "leaking"), failure="it did not start")
    assert list(totals([right, wrong, failed])) == [
        "leaking: 0 right, 0 undecided, 1 wrong, 1 failed",
        "fixed: 1 right, 0 undecided, 0 wrong",
    ]
    assert "As it seems." not in row(right)
    assert row(wrong).endswith("\n    status no-leak: As it seems.")


def test_each_program_is_listed():
    listed = {incident.source for incident in INCIDENTS.values()}
    assert listed | set(SHARED_SOURCES) == set(SOURCES.iterdir())


@pytest.mark.parametrize("incident", INCIDENTS.values(), ids=INCIDENTS)
def test_the_halves_of_a_pair_differ(incident):
    by_release = incident.coordinates("leaking") != incident.coordinates("fixed")
    assert by_release != ("Service.isLeaking" in incident.source.read_text())
