"""The system calls that real sandboxes allow, and those that the docs say the agent makes."""

import functools
import json
import re
import sys
from pathlib import Path

import pytest

from tests.support.commands import run
from tools import ROOT

CONTAINER_PROFILE = Path("/usr/share/containers/seccomp.json")
# Podman's profile, which Debian ships, allows these. Docker's wants a capability, or forbids them.
NOT_IN_DOCKER = {"unshare", "setns", "keyctl", "mbind", "get_mempolicy", "set_mempolicy"}


@functools.cache
def systemd_allows(group="@system-service") -> frozenset:
    lines = run(["systemd-analyze", "syscall-filter", group]).stdout.splitlines()[1:]
    names = [line.strip() for line in lines if line.strip() and "#" not in line]
    return frozenset().union(*(systemd_allows(n) if n[0] == "@" else {n} for n in names))


def containers_allow() -> frozenset:
    if not CONTAINER_PROFILE.exists():
        pytest.skip("Debian's golang-github-containers-common is not installed")
    rules = json.loads(CONTAINER_PROFILE.read_text())["syscalls"]
    for_all = [rule for rule in rules if not rule.get("includes", {}).get("caps")]
    allowed = (rule["names"] for rule in for_all if rule["action"] == "SCMP_ACT_ALLOW")
    return frozenset().union(*allowed) - NOT_IN_DOCKER


def documented_calls() -> frozenset:
    """The first block of text under the heading "System calls"."""
    pages = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    [block] = re.findall(r"#+ System calls\n.*?```text\n(.*?)```", pages, re.DOTALL)
    return frozenset(block.split())


def killed_unless(calls) -> list:
    """A prefix for a command, which must be given by its path."""
    return [sys.executable, ROOT / "tests" / "targets" / "under_filter.py", ",".join(sorted(calls))]
