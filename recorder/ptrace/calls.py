"""Makes a borrowed thread call functions, on a stack of our own."""

import contextlib
import mmap
import os
from collections.abc import Callable, Iterator

from recorder.errors import RecorderError
from recorder.ptrace.thread import Registers, StoppedThread
from recorder.target.memory import Memory

_RED_ZONE = 128
_STACK_SIZE = 1 << 20
_TEXT_SIZE = 1 << 14
_DIRECTION_FLAG = 1 << 10
_ARGUMENT_REGISTERS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")


class Caller:
    def __init__(self, thread: StoppedThread, memory: Memory, registers: Registers) -> None:
        self._thread = thread
        self._memory = memory
        self._registers = registers
        self._stack_top = registers.rsp - _RED_ZONE
        self._texts = 0

    def call(self, function: int, *arguments: int | str) -> int:
        """A string is passed as a pointer to a copy of it."""
        values = [self._place(a) if isinstance(a, str) else a for a in arguments]
        stack = (self._stack_top & ~15) - 8
        self._memory.write(stack, bytes(8))
        self._thread.set_registers(
            self._registers._replace(
                rip=function,
                rsp=stack,
                rax=0,
                orig_rax=-1,  # Or the kernel would restart the interrupted call at `function`.
                eflags=self._registers.eflags & ~_DIRECTION_FLAG,
                **dict(zip(_ARGUMENT_REGISTERS, values, strict=False)),
            )
        )
        return self._thread.run_until_return().rax

    @contextlib.contextmanager
    def _own_stack(self, libc: Callable[[str], int]) -> Iterator[None]:
        """The thread's may be a coroutine's, with too little room for dlopen."""
        access, private = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
        area = self.call(libc("mmap"), 0, _STACK_SIZE, access, private, -1, 0)
        if area == -1:
            raise RecorderError("the process has no address space left for the agent")
        theirs = self._stack_top
        self._stack_top = self._texts = area + _STACK_SIZE - _TEXT_SIZE
        try:
            yield
        finally:
            self._stack_top = theirs
            self.call(libc("munmap"), area, _STACK_SIZE)

    def _place(self, text: str) -> int:
        address, data = self._texts, os.fsencode(text) + b"\0"
        self._memory.write(address, data)
        self._texts += len(data)
        return address


@contextlib.contextmanager
def borrowed(thread: StoppedThread, memory: Memory, libc: Callable[[str], int]) -> Iterator[Caller]:
    """Afterwards the thread has its registers, signal mask and errno back."""
    with thread.signals_held(), thread.state_kept() as registers:
        caller = Caller(thread, memory, registers)
        errno_address = caller.call(libc("__errno_location"))
        errno = memory.read(errno_address, 4)
        try:
            with caller._own_stack(libc):
                yield caller
        finally:
            memory.write(errno_address, errno)
