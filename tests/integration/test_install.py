"""`pip install` from a git URL builds the native parts, and the commands work anywhere."""

import sys
from pathlib import Path

from tests.support import c_library, c_program, cannot_run_here, require_program, run
from tools import ROOT
from tools.build.agent import VERSION


def test_install_from_a_git_url(tmp_path):
    require_program("git")
    if not (ROOT / ".git").exists():
        cannot_run_here("this is not a git clone")
    programs = tmp_path / "venv" / "bin"
    run([sys.executable, "-m", "venv", programs.parent])
    run([programs / "pip", "install", "--quiet", "--no-compile", f"git+{ROOT.as_uri()}"])

    def installed(name, *arguments, **options):
        return run([programs / name, *arguments], cwd=tmp_path, **options).stdout

    assert VERSION in installed("recorder", "--version")
    assert VERSION in installed("jfr-read", "--version")
    assert Path(installed("recorder", "agent-path").strip()).is_relative_to(programs.parent)
    completion = {"_RECORDER_COMPLETE": "bash_complete", "COMP_WORDS": "r att", "COMP_CWORD": 1}
    assert "attach" in installed("recorder", env=completion)

    program = c_program("portable"), c_library("portable_plugin")
    installed("recorder", "run", "nativemem=0", "--", *program)
    assert "leak_each_way" in installed("jfr-read", "out.jfr", "--leaks")
