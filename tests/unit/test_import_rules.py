"""The check of import direction finds each way of writing a wrong import."""

import pytest

from tools.imports import wrong_imports


def complaints(root, name, source):
    (root / name).parent.mkdir(parents=True)
    (root / name).write_text(source)
    return list(wrong_imports(root, [name]))


@pytest.mark.parametrize(
    ("name", "source", "complaint"),
    [
        ("jfr/a.py", "import recorder.api", "1: jfr may not import recorder"),
        ("jfr/a.py", "def f():\n from recorder import x", "2: jfr may not import recorder"),
        ("jfr/read/a.py", "from jfr import cli", "1: jfr.read may not import jfr.cli"),
        ("jfr/read/__init__.py", "from ..cli import x", "1: jfr.read may not import jfr.cli"),
        ("recorder/a.py", "import tests.support", "1: recorder may not import tests"),
        ("native/decode/a.c", '#include "../agent/b.h"', "1: includes start at the library's"),
    ],
)
def test_wrong_imports_are_named(tmp_path, name, source, complaint):
    [line] = complaints(tmp_path, name, source)
    assert line.startswith(f"{name}:{complaint}")


@pytest.mark.parametrize(
    ("name", "source"),
    [("recorder/a.py", "import jfr.cli"), ("jfr/a.py", "import recorders\nfrom . import tools")],
)
def test_right_imports_pass(tmp_path, name, source):
    assert complaints(tmp_path, name, source) == []
