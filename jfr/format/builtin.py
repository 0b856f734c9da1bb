"""The types that every recording of ours declares: primitives, annotations and constants."""

from __future__ import annotations

from jfr.format.types import (
    ANNOTATION,
    CATEGORY,
    DESCRIPTION,
    LABEL,
    PRIMITIVES,
    STRING_TYPE,
    TIMESPAN,
    TIMESTAMP,
    UNSIGNED,
    Annotation,
    Field,
    Type,
)

SYMBOL = "jdk.types.Symbol"
CLASS_LOADER = "jdk.types.ClassLoader"
CLASS = "java.lang.Class"
PACKAGE = "jdk.types.Package"
METHOD = "jdk.types.Method"
FRAME_TYPE = "jdk.types.FrameType"
STACK_TRACE = "jdk.types.StackTrace"
STACK_FRAME = "jdk.types.StackFrame"
THREAD = "java.lang.Thread"

_CONTENT_TYPE = "jdk.jfr.ContentType"
_VALUE = (Field("value", STRING_TYPE),)


def _field(name: str, type_name: str, label: str, *, array: bool = False) -> Field:
    pooled = type_name not in PRIMITIVES and not array
    return Field(name, type_name, pooled, array, (Annotation.of(LABEL, label),))


def _constant(name: str, label: str, *fields: Field, simple: bool = False) -> Type:
    return Type(name, fields, simple=simple, annotations=(Annotation.of(LABEL, label),))


def _content_type(name: str, fields: tuple[Field, ...] = ()) -> Type:
    # JMC ignores a unit whose annotation is not itself marked as a content type.
    return Type(name, fields, ANNOTATION, annotations=(Annotation(_CONTENT_TYPE),))


#: The agent writes these by hand, in this order of fields.
CONSTANT_TYPES = (
    _constant(SYMBOL, "Symbol", _field("string", STRING_TYPE, "String"), simple=True),
    _constant(
        CLASS_LOADER,
        "Java Class Loader",
        _field("type", CLASS, "Type"),
        _field("name", SYMBOL, "Name"),
    ),
    _constant(
        CLASS,
        "Java Class",
        _field("classLoader", CLASS_LOADER, "Class Loader"),
        _field("name", SYMBOL, "Name"),
        _field("package", PACKAGE, "Package"),
        _field("modifiers", "int", "Access Modifiers"),
    ),
    _constant(PACKAGE, "Package", _field("name", SYMBOL, "Name")),
    _constant(
        METHOD,
        "Java Method",
        _field("type", CLASS, "Type"),
        _field("name", SYMBOL, "Name"),
        _field("descriptor", SYMBOL, "Descriptor"),
        _field("modifiers", "int", "Access Modifiers"),
        _field("hidden", "boolean", "Hidden"),
    ),
    _constant(
        FRAME_TYPE, "Frame type", _field("description", STRING_TYPE, "Description"), simple=True
    ),
    _constant(
        STACK_TRACE,
        "Stacktrace",
        _field("truncated", "boolean", "Truncated"),
        _field("frames", STACK_FRAME, "Stack Frames", array=True),
    ),
    _constant(
        STACK_FRAME,
        "Stack Frame",
        _field("method", METHOD, "Java Method"),
        _field("lineNumber", "int", "Line Number"),
        _field("bytecodeIndex", "int", "Bytecode Index"),
        _field("type", FRAME_TYPE, "Frame Type"),
    ),
    _constant(
        THREAD,
        "Thread",
        _field("osName", STRING_TYPE, "OS Thread Name"),
        _field("osThreadId", "long", "OS Thread Id"),
        _field("javaName", STRING_TYPE, "Java Thread Name"),
        _field("javaThreadId", "long", "Java Thread Id"),
    ),
)

BUILTIN_TYPES = (
    *(Type(name) for name in PRIMITIVES),
    Type(LABEL, _VALUE, ANNOTATION),
    Type(DESCRIPTION, _VALUE, ANNOTATION),
    Type(CATEGORY, (Field("value", STRING_TYPE, array=True),), ANNOTATION),
    Type(_CONTENT_TYPE, (), ANNOTATION),
    _content_type("jdk.jfr.DataAmount", _VALUE),
    _content_type(TIMESTAMP, _VALUE),
    _content_type(TIMESPAN, _VALUE),
    _content_type("jdk.jfr.MemoryAddress"),
    _content_type("jdk.jfr.Percentage"),
    _content_type("jdk.jfr.Frequency"),
    _content_type(UNSIGNED),
    *CONSTANT_TYPES,
    # Unused. Grafana's parser refuses a file without it.
    _constant(
        "jdk.types.ThreadState", "Thread State", _field("name", STRING_TYPE, "Name"), simple=True
    ),
)
