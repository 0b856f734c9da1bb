"""Turns the linker names in debug information into readable ones."""

import ctypes
import re
from collections.abc import Callable
from functools import cache

_RUST_HASH = re.compile(r"::h[0-9a-f]{16}$")
_RUST_CHARACTERS = dict(
    zip(["SP", "BP", "RF", "LT", "GT", "LP", "RP", "C"], "@*&<>(),", strict=True)
)
# A part of a path cannot start with `$`, so Rust puts `_` before it.
_RUST_ESCAPE = re.compile(
    rf"(?:(?<![^:])_)?\$(?:({'|'.join(_RUST_CHARACTERS)})|u([0-9a-f]{{2,4}}))\$"
)
_CLONE = re.compile(r"( \[clone [^\]]*\])+$")
_QUALIFIERS = re.compile(r"( const| volatile| &&?)+$")
_OPERATOR = re.compile(r"\boperator\b")


@cache
def readable_name(symbol: str) -> str:
    """The function's qualified name, without return type and parameters."""
    demangled = _demangler()(symbol) if symbol.startswith("_Z") else None
    if demangled is None:
        return symbol
    name = _without_parameters(_QUALIFIERS.sub("", _CLONE.sub("", demangled)))
    if _RUST_HASH.search(name):
        return _RUST_ESCAPE.sub(_unescape_rust, _RUST_HASH.sub("", name)).replace("..", "::")
    return _without_return_type(name)


def _unescape_rust(escape: re.Match[str]) -> str:
    return chr(int(escape[2], 16)) if escape[2] else _RUST_CHARACTERS[escape[1]]


def _without_parameters(signature: str) -> str:
    if not signature.endswith(")"):
        return signature
    depth = 0
    for index in reversed(range(len(signature))):
        depth += {")": 1, "(": -1}.get(signature[index], 0)
        if depth == 0:
            return signature[:index]
    return signature


def _without_return_type(name: str) -> str:
    """Only templates have one. It ends at the last space outside brackets."""
    if not name.endswith(">"):
        return name
    operator = _OPERATOR.search(name)
    depth = start = 0
    for index, character in enumerate(name[: operator.start()] if operator else name):
        depth += (character in "<({") - (character in ">)}")
        if character == " " and depth == 0 and not name.startswith("const::", index + 1):
            start = index + 1
    return name[start:]


@cache
def _demangler() -> Callable[[str], str | None]:
    """The C++ runtime's own demangler. Without a runtime, names stay as they are."""
    # ctypes, because cffi would load a C parser for these two declarations at every start.
    try:
        cxa_demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    except OSError:
        return lambda _symbol: None
    cxa_demangle.restype = ctypes.c_void_p
    free = ctypes.CDLL(None).free

    def demangle(symbol: str) -> str | None:
        text = cxa_demangle(symbol.encode(errors="replace"), None, None, None)
        if not text:
            return None
        name = ctypes.string_at(text).decode(errors="replace")
        free(ctypes.c_void_p(text))
        return name

    return demangle
