"""Makes the symbol of a native function readable, and short."""

import re
from collections.abc import Callable
from functools import cache

from jfr.lib import ffi, lib

_LONGEST_TEMPLATE_NAME = 60
_NO_TEMPLATE_BRACKET = re.compile(r"^<|operator(<|>|->)")


@cache
def readable_name(symbol: str) -> str:
    """The function's qualified name, without return type and parameters."""
    whole = _demangler()(symbol) if symbol.startswith("_Z") else None
    if whole is None:
        return symbol
    # The agent's own code, so that a name is the same wherever it was demangled.
    text = ffi.new("char[]", whole)
    return str(ffi.string(lib.shorten_name(text)).decode(errors="replace"))


def demangled(name: str) -> str | None:
    """A variable's symbol, or the name of a type."""
    whole = _demangler()(name)
    return None if whole is None else whole.decode(errors="replace")


def without_templates(name: str) -> str:
    """For a line of a report: a long name's template arguments become `<...>`."""
    if len(name) <= _LONGEST_TEMPLATE_NAME or _NO_TEMPLATE_BRACKET.search(name):
        return name
    kept, depth = [], 0
    for character in name:
        depth -= character == ">"
        if depth <= 0:
            kept.append("<..." if character == "<" else character)
        depth += character == "<"
    return "".join(kept) if depth == 0 else name


@cache
def _demangler() -> Callable[[str], bytes | None]:
    """The C++ runtime's own demangler. Without a runtime, names stay as they are."""
    # ctypes, because cffi would load a C parser for these two declarations at every start.
    import ctypes

    try:
        cxa_demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    except OSError:
        return lambda _symbol: None
    cxa_demangle.restype = ctypes.c_void_p
    free = ctypes.CDLL(None).free

    def demangle(symbol: str) -> bytes | None:
        text = cxa_demangle(symbol.encode(errors="replace"), None, None, None)
        if not text:
            return None
        name = ctypes.string_at(text)
        free(ctypes.c_void_p(text))
        return name

    return demangle
