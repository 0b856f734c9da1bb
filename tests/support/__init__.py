"""What tests, benchmarks and long runs share: JDKs, target programs, and other JFR readers."""

from tests.support.commands import jfr_json, jfr_read, recorder, run
from tests.support.java import java_classes, java_command
from tests.support.jdks import Jdk, default_jdk, each_jdk, find_jdks, require_jdk
from tests.support.maven import maven_jars
from tests.support.native import c_library, c_program, native_test
from tests.support.readers import jdk_events, jdk_jfr, jmc_counts, jmc_events, jmc_types
from tests.support.skips import cannot_run_here, require_program
from tests.support.target import Target
from tools.build.agent import agent_path

__all__ = [
    "Jdk",
    "Target",
    "agent_path",
    "c_library",
    "c_program",
    "cannot_run_here",
    "default_jdk",
    "each_jdk",
    "find_jdks",
    "java_classes",
    "java_command",
    "jdk_events",
    "jdk_jfr",
    "jfr_json",
    "jfr_read",
    "jmc_counts",
    "jmc_events",
    "jmc_types",
    "maven_jars",
    "native_test",
    "recorder",
    "require_jdk",
    "require_program",
    "run",
]
