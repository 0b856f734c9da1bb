"""Spells a traced call's arguments and result as its function's manual page would."""

import errno
import mmap
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

Speller = Callable[[int], str]


def _size(value: int) -> str:
    return str(value % 2**64)


def _pointer(value: int) -> str:
    return hex(value % 2**64) if value else "NULL"


def _int(value: int) -> str:
    """Only the lower half of the register was passed."""
    return str((value + 2**31) % 2**32 - 2**31)


def _flags(names: Mapping[int, str], none: str = "0") -> Speller:
    def spell(value: int) -> str:
        words, value = [], value % 2**32
        for bits, name in names.items():
            if value & bits == bits:
                words.append(name)
                value &= ~bits
        return "|".join(words + [hex(value)] * bool(value)) or none

    return spell


_PROTECTION = _flags(
    {mmap.PROT_READ: "PROT_READ", mmap.PROT_WRITE: "PROT_WRITE", mmap.PROT_EXEC: "PROT_EXEC"},
    none="PROT_NONE",
)
# The same on x86-64 and aarch64. Python's mmap module has only a few of them.
_MAP_FLAGS = _flags(
    {
        0x3: "MAP_SHARED_VALIDATE",
        0x1: "MAP_SHARED",
        0x2: "MAP_PRIVATE",
        0x10: "MAP_FIXED",
        0x20: "MAP_ANONYMOUS",
        0x100: "MAP_GROWSDOWN",
        0x2000: "MAP_LOCKED",
        0x4000: "MAP_NORESERVE",
        0x8000: "MAP_POPULATE",
        0x20000: "MAP_STACK",
        0x40000: "MAP_HUGETLB",
        0x100000: "MAP_FIXED_NOREPLACE",
    }
)
_MREMAP_FIXED = 2
_REMAP_FLAGS = _flags({1: "MREMAP_MAYMOVE", _MREMAP_FIXED: "MREMAP_FIXED", 4: "MREMAP_DONTUNMAP"})
_BITS = _flags({})
_MMAP = (_pointer, _size, _PROTECTION, _MAP_FLAGS, _int, _size)

_ARGUMENTS: dict[str, Sequence[Speller]] = {
    **dict.fromkeys(("malloc", "valloc", "pvalloc"), (_size,)),
    **dict.fromkeys(("calloc", "aligned_alloc", "memalign"), (_size, _size)),
    **dict.fromkeys(("realloc", "free_sized", "strndup", "munmap"), (_pointer, _size)),
    **dict.fromkeys(("free", "strdup"), (_pointer,)),
    **dict.fromkeys(
        ("reallocarray", "free_aligned_sized", "posix_memalign"), (_pointer, _size, _size)
    ),
    **dict.fromkeys(("rallocx", "sdallocx"), (_pointer, _size, _BITS)),
    "mallocx": (_size, _BITS),
    "xallocx": (_pointer, _size, _size, _BITS),
    "dallocx": (_pointer, _BITS),
    "mmap": _MMAP,
    "mmap64": _MMAP,
    "mremap": (_pointer, _size, _size, _REMAP_FLAGS),
    "mprotect": (_pointer, _size, _PROTECTION),
}
# mimalloc's and tcmalloc's own functions, less the prefix, where libc has none of that name.
_OWN_ARGUMENTS: dict[str, Sequence[Speller]] = {
    **dict.fromkeys(("zalloc", "new", "newarray"), (_size,)),
    **dict.fromkeys(("mallocn", "new_n"), (_size, _size)),
    **dict.fromkeys(("cfree", "delete", "deletearray"), (_pointer,)),
    **dict.fromkeys(("reallocf", "rezalloc", "new_realloc"), (_pointer, _size)),
    **dict.fromkeys(("reallocn", "recalloc", "new_reallocn"), (_pointer, _size, _size)),
}
_OWN_NAME = re.compile(
    r"(?:mi|tc)_(\w+?)(?:_small|_skip_new_handler)?((?:_sized?|_aligned|_at)*)(?:_nothrow)?"
)
_OPERATORS = {"_Znw": "new", "_Zna": "new[]", "_Zdl": "delete", "_Zda": "delete[]"}
_RETURNS_NOTHING = re.compile("free|dallocx|delete|^_Zd")
_RETURN_STATUS = ("munmap", "mprotect")


def spell_call(symbol: str, argument: Callable[[str], int]) -> str:
    """`calloc(4, 256)`. `argument` gives the value of a field of profiler.Call."""
    name, spellers = _signature(symbol)
    if symbol == "mremap" and argument("argument3") & _MREMAP_FIXED:
        spellers = (*spellers, ("argument4", _pointer))
    return f"{name}({', '.join([spell(argument(field)) for field, spell in spellers])})"


@cache
def _signature(symbol: str) -> tuple[str, tuple[tuple[str, Speller], ...]]:
    name, spellers = symbol.removesuffix("64"), _ARGUMENTS.get(symbol, ())
    if symbol[:4] in _OPERATORS:
        name, spellers = f"operator {_OPERATORS[symbol[:4]]}", _operator_arguments(symbol)
    elif own := _OWN_NAME.fullmatch(symbol):  # Each suffix stands for one more number.
        spellers = (*(_ARGUMENTS | _OWN_ARGUMENTS).get(own[1], ()), *[_size] * own[2].count("_"))
    return name, tuple((f"argument{index}", spell) for index, spell in enumerate(spellers))


def spell_result(symbol: str, result: int, error: int) -> str:
    """` = 0x5581c0`, ` = NULL ENOMEM (Cannot allocate memory)`, or nothing for a free."""
    if _RETURNS_NOTHING.search(symbol):
        return ""
    if not error:
        if symbol.endswith("posix_memalign"):
            return f" = 0 [{_pointer(result)}]"
        return " = 0" if symbol in _RETURN_STATUS else f" = {_pointer(result)}"
    reason = f"{errno.errorcode.get(error, error)} ({os.strerror(error % 4096)})"
    if symbol.endswith("posix_memalign"):
        return f" = {reason}"
    if symbol in _RETURN_STATUS:
        return f" = -1 {reason}"
    return f" = {'MAP_FAILED' if symbol.startswith(('mmap', 'mremap')) else 'NULL'} {reason}"


def _operator_arguments(symbol: str) -> list[Speller]:
    """Read from the mangled name."""
    spellers: list[Speller] = [_pointer] if symbol.startswith("_Zd") else []
    spellers += [_size] * symbol[4:].removeprefix("Pv").startswith("m")
    spellers += [lambda value: f"align {value}"] * ("align_val_t" in symbol)
    return spellers + [lambda _: "nothrow"] * ("nothrow_t" in symbol)
