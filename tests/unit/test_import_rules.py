"""The check of import direction finds each way of writing a wrong import."""

import pytest

from tools.imports import wrong_imports


def complaints(root, name, source):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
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
        ("recorder/a.py", "from jfr.cli import x", "1: recorder may not import jfr.cli"),
        ("jfr/judge/a.py", "from jfr.report import x", "1: jfr.judge may not import jfr.report"),
        ("jfr/judge/a.py", "import jfr.replay.x", "1: jfr.judge may not import jfr.replay"),
        ("jfr/model/a.py", "import jfr.read.x", "1: jfr.model may not import jfr.read"),
        ("jfr/api/a.py", "from jfr import leaks", "1: jfr.api may not import jfr.__init__"),
        ("recorder/a.py", "import jfr.analysis.model", "1: jfr.analysis has moved, or needs"),
        ("native/decode/a.c", '#include "../agent/b.h"', "1: includes start at the library's"),
    ],
)
def test_wrong_imports_are_named(tmp_path, name, source, complaint):
    [line] = complaints(tmp_path, name, source)
    assert line.startswith(f"{name}:{complaint}")


@pytest.mark.parametrize(
    ("name", "source"),
    [("recorder/a.py", "import jfr.api"), ("jfr/a.py", "import recorders\nfrom . import tools")],
)
def test_right_imports_pass(tmp_path, name, source):
    assert complaints(tmp_path, name, source) == []


def test_a_cycle_of_modules_is_named_though_only_types_close_it(tmp_path):
    assert complaints(tmp_path, "jfr/read/a.py", "from jfr.read.b import B") == []
    source = "if TYPE_CHECKING:\n from jfr.read import a"
    [line] = complaints(tmp_path, "jfr/read/b.py", source)
    assert line.startswith("a cycle of imports: jfr.read.")


def test_a_cycle_of_folders_is_named_though_no_modules_form_one(tmp_path):
    assert complaints(tmp_path, "recorder/one/a.py", "import recorder.two.a") == []
    [line] = complaints(tmp_path, "recorder/two/b.py", "import recorder.one.b")
    assert set(line.split(": ")[1].split(" -> ")) == {"recorder.one", "recorder.two"}
