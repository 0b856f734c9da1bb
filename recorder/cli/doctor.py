"""`recorder doctor`: says whether recording will work, and what to change."""

import dataclasses
import json

import click

from jfr.format.text import printable
from recorder.attaching import Target
from recorder.cli import parameters
from recorder.cli.messages import show
from recorder.doctor import sandbox
from recorder.doctor.access import examine_access
from recorder.doctor.coverage import examine_coverage
from recorder.doctor.finding import Check
from recorder.doctor.machine import examine_machine
from recorder.errors import RecorderError
from recorder.jvm.phase import wait_for_start_up

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command("doctor")
@parameters.optional_target_options
@parameters.json_option
def command(target: Target | None, as_json: bool) -> int:
    """Say whether attach will work, and what it will not see.

    Nothing is loaded into the process, and it gets no signal. Without a process, this checks the
    installation. The exit status is 1 if there is a problem.

    \b
    Examples:
      recorder doctor
      recorder doctor --jvm 1234
    """
    findings = list(examine_machine()) if target is None else _examine(target)
    will_work = all(finding.level != "problem" for finding in findings)
    if as_json:
        rows = [dataclasses.asdict(finding) for finding in findings]
        show(json.dumps({"ok": will_work, "findings": rows}))
    else:
        for finding in findings:
            level = click.style(f"{finding.level:<8}", fg=_COLOURS[finding.level])
            show(f"{level} {finding.topic:<10} {printable(finding.message)}")
        if target is not None:
            is_filtered = any(finding.topic == sandbox.TOPIC for finding in findings)
            work = "work if the seccomp filter allows it" if is_filtered else "work"
            verdict = (
                f"{work}: recorder attach {target}" if will_work else "not work as things are."
            )
            show(f"\nAttach will {verdict}")
    return 0 if will_work else 1


def _examine(target: Target) -> list[Check]:
    findings: list[Check] = []
    try:
        process = target.find()
        wait_for_start_up(process)
        findings.extend(examine_access(process, target))
        findings.extend(examine_coverage(process))
    except RecorderError as error:
        if all(finding.message != str(error) for finding in findings):
            findings.append(Check("problem", "Process", str(error)))
    return findings
