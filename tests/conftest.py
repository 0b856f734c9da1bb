"""Fixtures and options for all tests."""

import contextlib
import signal

import pytest

from tests.support import Target, default_jdk, find_jdks
from tests.support.skips import fail_avoidable_skip

# These judge live processes from random samples and by the clock. The judge may err about once in a
# hundred, so among so many verdicts one miss proves nothing. Two in a row do.
JUDGING_LIVE_PROCESSES = {
    *("blind_spots", "demo", "diagnose_command", "diagnosis", "hard_verdicts", "hidden_calls"),
    *("jvm_tables", "memory_limit", "memory_parts", "own_line", "real_libraries", "top", "watch"),
}


@pytest.fixture
def jdk():
    """JDK 17, or the nearest to it. `@each_jdk()` replaces this with every version in turn."""
    return default_jdk()


@pytest.fixture
def launch(tmp_path):
    """Starts a `Target`, in `tmp_path` by default, and kills it when the test ends."""
    with contextlib.ExitStack() as running:
        yield lambda command, **options: running.enter_context(
            Target(command, **{"cwd": tmp_path} | options)
        )


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail tests that lack a tool")


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would the programs that tests interrupt.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem.removeprefix("test_") in JUDGING_LIVE_PROCESSES:
            item.add_marker(pytest.mark.flaky(reruns=1))


def pytest_report_header():
    return "JDKs: " + (", ".join(jdk.name for jdk in find_jdks()) or "none")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _checked((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _checked((yield), collector.config)


def _checked(report, config):
    if config.getoption("--no-skips"):
        fail_avoidable_skip(report)
    return report
