"""Each check of Java and JavaScript passes a good file and fails a bad one."""

import shutil

import pytest

from tests.support import require_jdk, require_program, run
from tools import ROOT
from tools.commands.lint import run_linters
from tools.java_classes import SOURCES, JavaError, stale_classes, write_classes
from tools.linters import exempt_files

JAVA_8 = 52


@pytest.mark.parametrize(
    ("needs", "name", "good", "bad", "rule"),
    [
        ("mvn", "New.java", "class New {\n}\n", "import java.io.File;\n", "UnusedImports"),
        ("npm", "new.js", 'document.title = "a";\n', "missing();\n", "no-undef"),
    ],
    ids=["java", "javascript"],
)
def test_a_new_file_is_linted(needs, name, good, bad, rule, tmp_path, monkeypatch, capsys):
    require_program(needs)
    run(["git", "init", tmp_path])
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(good)
    assert run_linters()
    (tmp_path / name).write_text(bad + good)
    assert not run_linters()
    assert rule in capsys.readouterr().out


def test_every_exempt_file_exists():
    assert [name for name in exempt_files() if not (ROOT / name).exists()] == []


def test_classes_that_do_not_match_their_sources_are_found(tmp_path):
    require_jdk(8)
    demo = shutil.copytree(SOURCES / "demo", tmp_path / "demo")
    source, compiled = demo / "LeakyService.java", demo / "LeakyService.class"
    assert int.from_bytes(compiled.read_bytes()[6:8], "big") == JAVA_8

    source.write_text("\n" + source.read_text())
    (demo / "Added.java").write_text("class Added {}")
    (demo / "Left.class").write_bytes(compiled.read_bytes())
    stale = [line.split()[0] for line in stale_classes(tmp_path)]
    assert stale == [f"{demo}/{name}.class" for name in ("Added", "LeakyService", "Left")]

    write_classes(tmp_path)
    assert list(stale_classes(tmp_path)) == []
    (demo / "Added.java").write_text("class Added { java.util.List raw; }")
    with pytest.raises(JavaError, match="rawtypes"):
        write_classes(tmp_path)
