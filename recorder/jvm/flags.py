"""Works out whether a JVM's flags allow attach, from everything that can set or show them."""

import re
from dataclasses import dataclass

from recorder.jvm.perfdata import Counters
from recorder.jvm.structs import switches_in_memory
from recorder.target.files import read_inside
from recorder.target.process import Process

_ATTACH_FLAGS = {"DisableAttachMechanism", "EnableDynamicAgentLoading", "ReduceSignalUsage"}
_LARGEST_FILE = 1 << 20
_MOST_NESTING = 2
_FLAG = re.compile(r"-XX:([+-])(\w+)")


@dataclass(frozen=True)
class AttachFlags:
    values: dict[str, bool]
    are_certain: bool
    """Read from the JVM's memory. Arguments may be in a deleted file, or passed by a program."""


def attach_flags(process: Process, counters: Counters) -> AttachFlags:
    """What is known of the flags that bear on attach."""
    if in_force := switches_in_memory(process, _ATTACH_FLAGS):
        return AttachFlags(in_force, are_certain=True)
    flags = {}
    for word in arguments_of(process, counters):
        if word == "-Xrs":
            flags["ReduceSignalUsage"] = True
        elif match := _FLAG.fullmatch(word):
            flags[match[2]] = match[1] == "+"
    if capabilities := str(counters.get("sun.rt.jvmCapabilities", "")):
        flags["DisableAttachMechanism"] = capabilities.startswith("0")
    return AttachFlags(flags, are_certain=False)


def arguments_of(process: Process, counters: Counters) -> list[str]:
    """In the order in which the JVM applies them, so that the later of two settings counts."""
    environment = process.environment()
    words = [
        *_split(environment.get("JAVA_TOOL_OPTIONS", "")),
        *_split(environment.get("JDK_JAVA_OPTIONS", "")),
        *process.arguments()[1:],
        *_split(environment.get("_JAVA_OPTIONS", "")),
        # The only trace of what a program passed to JNI_CreateJavaVM; cut at 1,024 characters.
        *_split(str(counters.get("java.rt.vmArgs", ""))),
    ]
    return _expand(process, words, _MOST_NESTING)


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
