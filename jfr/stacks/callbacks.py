"""Finds the native function that called into Java, at the bottom of an attached thread's stack."""

from __future__ import annotations

import re
from itertools import takewhile

from jfr.model.frames import NamedFrame, Stack

_GIVES_REFERENCE = re.compile(r"(checked_)?jni_(Call\w*ObjectMethod|NewObject)[VA]?")
_JNI_WRAPPER = re.compile(r"JNIEnv_::|(checked_)?jni_")


def receiver_of_object(stack: Stack) -> NamedFrame | None:
    """The function that gets a local reference to what the outermost Java frame returns."""
    below = list(takewhile(lambda frame: frame.kind == "native", reversed(stack)))[::-1]
    for index, frame in enumerate(below if len(below) < len(stack) else ()):
        if _GIVES_REFERENCE.fullmatch(frame.name):
            return next((each for each in below[index:] if not _JNI_WRAPPER.match(each.name)), None)
    return None
