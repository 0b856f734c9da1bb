"""construct schemas for the values of any type: to mend a chunk's constants, and as a reference.

Values are raw, as in the reader: a constant is its key, a struct a sequence of its fields.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import construct as cs

from jfr.format.primitives import CHAR, INT, LONG, SHORT, STRING, UNSIGNED
from jfr.format.types import STRING_TYPE, Field, Type

_PRIMITIVES = {
    "boolean": cs.Flag,
    "byte": cs.Int8sb,
    "char": CHAR,
    "short": SHORT,
    "int": INT,
    "long": LONG,
    "float": cs.Float32b,
    "double": cs.Float64b,
    STRING_TYPE: STRING,
}


class Codec:
    """Schemas for a set of types by name, each made when it is first asked for."""

    def __init__(self, types: Mapping[str, Type]) -> None:
        self._types = types
        self._schemas: dict[str, Any] = dict(_PRIMITIVES)

    def of(self, type_name: str) -> Any:
        """A value of a type: a constant in its pool, or an event after its size and type id."""
        if type_name not in self._schemas:
            self._schemas[type_name] = cs.LazyBound(lambda: self._schemas[type_name])
            fields = self._types[type_name].fields
            self._schemas[type_name] = cs.Sequence(*map(self.of_field, fields))
        return self._schemas[type_name]

    def of_field(self, field: Field) -> Any:
        element = LONG if field.pooled else self.of(field.type)
        return cs.PrefixedArray(UNSIGNED, element) if field.array else element
