"""LeakyService.java as bytecode. A test compares it with what javac makes of the source."""

import struct
from pathlib import Path

from recorder.demo.classfile import ClassFile

NAME = "LeakyService"
SOURCE = Path(__file__).with_name(f"{NAME}.java")
LEAKING_LINE = 21

_DEFLATER, _LIST = "java/util/zip/Deflater", "java/util/ArrayList"
_ALOAD_1, _ASTORE_1, _POP, _DUP, _I2L = b"\x2b", b"\x4c", b"\x57", b"\x59", b"\x85"
_ARETURN, _RETURN = b"\xb0", b"\xb1"
_SIPUSH, _LDC_W, _IF_ICMPGE, _GOTO, _GETSTATIC = 0x11, 0x13, 0xA2, 0xA7, 0xB2
_INVOKEVIRTUAL, _INVOKESPECIAL, _INVOKESTATIC, _NEW = 0xB6, 0xB7, 0xB8, 0xBB
_JUMP_SIZE = 3


def _op(opcode: int, operand: int) -> bytes:
    return struct.pack(">Bh", opcode, operand)


def class_bytes() -> bytes:
    file = ClassFile(NAME)

    def new(owner: str) -> bytes:
        constructor = file.method(owner, "<init>", "()V")
        return _op(_NEW, file.type(owner)) + _DUP + _op(_INVOKESPECIAL, constructor)

    def call(owner: str, name: str, descriptor: str) -> bytes:
        return _op(_INVOKEVIRTUAL, file.method(owner, name, descriptor))

    def call_static(owner: str, name: str, descriptor: str) -> bytes:
        return _op(_INVOKESTATIC, file.method(owner, name, descriptor))

    say_ready = (
        _op(_GETSTATIC, file.field("java/lang/System", "out", "Ljava/io/PrintStream;"))
        + _op(_LDC_W, file.string("ready"))
        + call("java/io/PrintStream", "println", "(Ljava/lang/String;)V")
    )
    condition = _ALOAD_1 + call(_LIST, "size", "()I") + _op(_SIPUSH, 2000)
    log = call_static(NAME, "compressLog", "()V")
    respond = _ALOAD_1 + call_static(NAME, "compressResponse", f"()L{_DEFLATER};")
    respond += call(_LIST, "add", "(Ljava/lang/Object;)Z") + _POP
    sleep = _op(_SIPUSH, 20) + _I2L + call_static("java/lang/Thread", "sleep", "(J)V")
    body_size = len(log + respond + sleep)
    main = [
        (7, new(_LIST) + _ASTORE_1),
        (8, say_ready),
        (9, condition + _op(_IF_ICMPGE, _JUMP_SIZE + body_size + _JUMP_SIZE)),
        (10, log),
        (11, respond),
        (12, sleep + _op(_GOTO, -(len(condition) + _JUMP_SIZE + body_size))),
        (14, _RETURN),
    ]
    file.add_method("main", "([Ljava/lang/String;)V", main)
    file.add_method(
        "compressLog", "()V", [(17, new(_DEFLATER) + call(_DEFLATER, "end", "()V")), (18, _RETURN)]
    )
    file.add_method(
        "compressResponse", f"()L{_DEFLATER};", [(LEAKING_LINE, new(_DEFLATER) + _ARETURN)]
    )
    return file.to_bytes()
