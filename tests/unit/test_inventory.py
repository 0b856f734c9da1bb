"""The table behind `totals` holds exactly the live blocks, also under many threads."""

import pytest

from tests.support import native_test, run
from tests.support.unwinder import BASE


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_inventory(sanitizer):
    sources = [f"agent/reachability/{name}.c" for name in ("inventory", "blocks", "clear")]
    assert run([native_test("inventory", *sources, *BASE, sanitizer=sanitizer)]).stdout == "ok\n"
