"""The `no_native_leaks` fixture. pytest loads this file in every run, so it imports little."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from recorder.session import Session

LeakGuard = Callable[..., contextlib.AbstractContextManager["Session"]]


@pytest.fixture
def no_native_leaks(tmp_path: Path) -> LeakGuard:
    """Fails the test if the Java code in a `with` block leaves native memory allocated.

        def test_compress(no_native_leaks):
            with no_native_leaks(over="256k"):
                ...

    It records this process, as under JPype, or the JVM given as `pid`. `suppress` takes frame
    patterns to ignore; other keywords are the agent's options.
    """
    numbers = itertools.count(1)

    @contextlib.contextmanager
    def guard(
        over: int | str,
        *,
        pid: int | None = None,
        suppress: str | tuple[str, ...] | list[str] = (),
        **options: Any,
    ) -> Iterator["Session"]:
        __tracebackhide__ = True
        import os

        from recorder.api import attach
        from recorder.leak_limit import LeakLimit

        limit = LeakLimit.of(over, suppress, options)
        path = tmp_path / f"native-leaks-{next(numbers)}.jfr"
        exact: dict[str, Any] = {"nativemem": 0}
        with attach(pid or os.getpid(), path, **exact | options) as session:
            yield session
        if complaint := limit.check(session):
            pytest.fail(complaint, pytrace=False)

    return guard
