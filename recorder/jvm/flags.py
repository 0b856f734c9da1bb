"""Works out whether a JVM's flags allow attach, from everything that can set or show them."""

import re

from recorder.jvm.flag_table import flags_in_memory
from recorder.jvm.perfdata import Counters
from recorder.target.files import read_inside
from recorder.target.process import Process

_ATTACH_FLAGS = {"DisableAttachMechanism", "EnableDynamicAgentLoading", "ReduceSignalUsage"}
_LARGEST_FILE = 1 << 20
_MOST_NESTING = 2
_FLAG = re.compile(r"-XX:([+-])(\w+)")


def attach_flags(process: Process, counters: Counters) -> dict[str, bool]:
    """What is known of the flags that bear on attach."""
    flags = _from_arguments(process, counters)
    if capabilities := str(counters.get("sun.rt.jvmCapabilities", "")):
        return flags | {"DisableAttachMechanism": capabilities.startswith("0")}
    # Slower than the counters, but as sure: an embedded JVM's arguments are nowhere to be seen.
    return flags | flags_in_memory(process, _ATTACH_FLAGS)


def _from_arguments(process: Process, counters: Counters) -> dict[str, bool]:
    """Of two settings the JVM takes the later, as here."""
    environment = process.environment()
    words = [
        *_split(environment.get("JAVA_TOOL_OPTIONS", "")),
        *_split(environment.get("JDK_JAVA_OPTIONS", "")),
        *process.arguments()[1:],
        *_split(environment.get("_JAVA_OPTIONS", "")),
        # The only trace of what a program passed to JNI_CreateJavaVM; cut at 1,024 characters.
        *_split(str(counters.get("java.rt.vmArgs", ""))),
    ]
    flags = {}
    for word in _expand(process, words, _MOST_NESTING):
        if word == "-Xrs":
            flags["ReduceSignalUsage"] = True
        elif match := _FLAG.fullmatch(word):
            flags[match[2]] = match[1] == "+"
    return flags


def _expand(process: Process, words: list[str], nesting: int) -> list[str]:
    from_flag_files, expanded = [], []
    for word in words:
        option, _, path = word.partition("=")
        if nesting and word.startswith("@"):
            expanded += _expand(process, _words_in(process, word[1:]), nesting - 1)
        elif nesting and option == "-XX:VMOptionsFile":
            expanded += _expand(process, _words_in(process, path), nesting - 1)
        elif option == "-XX:Flags":
            from_flag_files += [f"-XX:{flag}" for flag in _words_in(process, path)]
        else:
            expanded.append(word)
    return from_flag_files + expanded


def _words_in(process: Process, path: str) -> list[str]:
    text = (read_inside(process, path, _LARGEST_FILE) or b"").decode(errors="replace")
    return _split(re.sub(r"(?m)(^|\s)#.*", " ", text))


def _split(text: str) -> list[str]:
    return [word.strip("\"'") for word in text.split()]
