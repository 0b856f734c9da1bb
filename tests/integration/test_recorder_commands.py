"""The command line as a whole, and `list`, `doctor` and `agent-path`."""

import json
import re
import sys
from pathlib import Path

import pytest

from jfr.version import VERSION
from recorder.agent.options import check
from recorder.cli import COMMANDS
from recorder.cli.parameters import AGENT_OPTIONS_HELP
from recorder.errors import OptionError
from recorder.target.process import Process
from tests.support import agent_path, c_program, recorder, run
from tests.support.attaching import attached_command, ready, refusal, require_undisturbed
from tools import ROOT


def doctor(*arguments, status=0):
    findings = json.loads(recorder("doctor", "-j", *arguments, status=status).stdout)["findings"]
    return [f"{each['level']} {each['topic']}: {each['message']}" for each in findings]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_examples_and_a_place_in_the_reference(name):
    assert re.search(rf"Examples:\n.*recorder {name}\b", recorder(name, "--help").stdout)
    assert f"recorder {name}" in (ROOT / "docs" / "recorder.md").read_text()


def test_the_help_has_every_option_that_the_agent_takes():
    with pytest.raises(OptionError) as refusal:
        check(["unheard-of"])
    known = str(refusal.value).partition("the options are ")[2].split(", ")
    assert set(re.findall(r"^  (\w+)", AGENT_OPTIONS_HELP, re.M)) == set(known)


def test_the_agent_takes_every_option_in_the_help():
    values = {"SIZE": "1m", "MODE": "fp", "N": "3", "SIZE|TIME": "1h", "TIME": "9s", "GLOB": "m*"}
    for name, value in re.findall(r"^  (\w+)=?(\S*)", AGENT_OPTIONS_HELP, re.M):
        check(["rotate=1h", f"{name}={values.get(value, value)}" if value else name])


def test_version_and_agent_path():
    assert recorder("--version").stdout == f"recorder {VERSION}\n"
    assert recorder("agent-path").stdout == f"{agent_path()}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["atach"],
        ["attach"],
        ["stop", "--jvm"],
        ["dump", "--jvm", "java"],
        ["status", "--pid", "-1"],
    ],
)
def test_wrong_usage(arguments):
    assert "--help" in refusal(*arguments, status=2)


def test_attach_imports_nothing_heavy():
    code = "import sys, recorder.cli.attach; print(*sys.modules)"
    loaded = set(run([sys.executable, "-c", code]).stdout.split())
    assert not loaded & {"numpy", "construct", "rich", "pycparser", "yaml", "importlib.metadata"}


def test_completion(jdk, launch):
    jvm = ready(launch(attached_command(jdk)))

    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": line.count(" ")}
        output = recorder(env={"_RECORDER_COMPLETE": "bash_complete", **words}).stdout
        return [row.partition(",")[2] for row in output.splitlines()]

    assert complete("recorder att") == ["attach"]
    assert complete("recorder run no") == ["nofree", "nommap", "nomallinfo"]
    assert str(jvm.pid) in complete("recorder attach --jvm ")


def test_list_and_doctor_leave_a_jvm_untouched(jdk, launch):
    jvm = ready(launch(attached_command(jdk)))

    row = re.search(rf"^{jvm.pid} .*", recorder("list").stdout, re.M)[0].split()
    assert row[2].removeprefix("1.").startswith(str(jdk.version)) and row[-3:] == [
        "no",
        "no",
        "Attached",
    ]
    findings = doctor("--jvm", jvm.pid)
    assert "ok Allocator: glibc" in findings
    assert any(finding.startswith("note Not seen") for finding in findings)
    assert not Process.find(jvm.pid).holds_socket(".java_pid")
    require_undisturbed(jvm)


def test_list_shows_which_jvm_is_being_recorded(jdk, launch):
    jvm = ready(launch(attached_command(jdk, agent="file=out.jfr")))
    listed = json.loads(recorder("list", "-j").stdout)
    assert [each["recording"] for each in listed if each["pid"] == jvm.pid] == [True]


def test_doctor_names_the_allocator_and_the_flag_to_change(jdk, launch):
    jemalloc = next(Path("/usr/lib").glob("*/libjemalloc.so.2"), None)
    if jemalloc is None:
        pytest.skip("jemalloc is not installed")
    command = attached_command(jdk, "-XX:+DisableAttachMechanism")
    jvm = ready(launch(command, env={"LD_PRELOAD": jemalloc}))

    findings = doctor("--jvm", jvm.pid, status=1)
    assert "ok Allocator: jemalloc" in findings
    assert any(re.match(r"problem Attach: .*\+DisableAttachMechanism", f) for f in findings)


def test_doctor_on_other_programs_and_on_the_machine(launch):
    program = ready(launch([c_program("attached")]))
    assert any("is not a JVM" in finding for finding in doctor("--jvm", program.pid, status=1))
    assert "problem Process: there is no process 99999999" in doctor("--pid", 99999999, status=1)[0]
    assert f"ok Agent: {agent_path()}" in doctor()
    require_undisturbed(program)
