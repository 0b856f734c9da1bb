"""`./dev unstable`: the tests that depend on the JVM's and glibc's insides, on the newest."""

import os
import shutil
import subprocess
import sys

import click

from tools.commands.build import build_in_place
from tools.commands.run import rest_argument
from tools.jdks import find_jdks
from tools.provision import ProvisionError
from tools.unstable import SWITCH, SYSTEM, jdk_homes, provide_unstable

TESTS = (
    # Stacks
    "test_java_stacks.py",
    "test_javac_stacks.py",
    "test_jvm_tables.py",
    "test_layout_checks.py",
    "test_mixed_stacks.py",
    "test_thread_names.py",
    "test_vm_stacks.py",
    # Attach
    "test_attach.py",
    "test_attach_phases.py",
    "test_attach_ptrace.py",
    "test_attach_refusals.py",
    # Memory
    "test_class_archives.py",
    "test_malloc_layouts.py",
    "test_memory_parts.py",
    # Lost blocks
    "test_memcheck_agreement.py",
    "test_program_results.py",
)


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--refresh", is_flag=True, help="Fetch the packages again.")
@rest_argument
def unstable(refresh: bool, arguments: tuple[str, ...]) -> None:
    """Test on the JDKs and the glibc of Debian unstable. ARGUMENTS go to pytest."""
    if refresh:
        shutil.rmtree(SYSTEM, ignore_errors=True)
    try:
        provide_unstable()
    except ProvisionError as error:
        raise click.ClickException(str(error)) from None
    build_in_place()
    homes = [*jdk_homes(), *(jdk.home for jdk in find_jdks())]
    settings = {SWITCH: "1", "JFR_RECORDER_JDKS": os.pathsep.join(map(str, homes))}
    # pytest uses `testpaths` only when the arguments name no test.
    paths = " ".join(["tests/unstable", *(f"tests/integration/{name}" for name in TESTS)])
    pytest = [sys.executable, "-m", "pytest", f"--override-ini=testpaths={paths}", *arguments]
    raise SystemExit(subprocess.run(pytest, env=os.environ | settings).returncode)
