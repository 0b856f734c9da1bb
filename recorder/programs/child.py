"""Runs a program as our child, for the commands that print a result after its exit."""

import os
import signal
from dataclasses import dataclass

from recorder.errors import NotExecutableError
from recorder.programs.launch import Launch

# The terminal sends the first two to the program as well; the others are passed on.
_FROM_THE_TERMINAL = {signal.SIGINT, signal.SIGQUIT}
_WATCHED = {*_FROM_THE_TERMINAL, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
_SENT_BY_THE_KERNEL = 0x80
_KILLED = 128


@dataclass(frozen=True)
class Exit:
    pid: int
    code: int
    """Negative if a signal ended the program."""

    @property
    def status(self) -> int:
        """As a shell gives it."""
        return self.code if self.code >= 0 else _KILLED - self.code

    def __str__(self) -> str:
        if self.code < 0:
            return f"was ended by signal {-self.code} ({signal.strsignal(-self.code)})"
        return f"exited with status {self.code}"


def run_child(launch: Launch) -> Exit:
    """The program has our streams, and gets the signals that are sent to us."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    awaited = {*_WATCHED, signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    try:
        child = _start(launch, mask)
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            received = signal.sigwaitinfo(awaited)
            had_it_too = (
                received.si_signo in _FROM_THE_TERMINAL and received.si_code == _SENT_BY_THE_KERNEL
            )
            if received.si_signo != signal.SIGCHLD and not had_it_too:
                os.kill(child, received.si_signo)
        while signal.sigtimedwait(awaited, 0):
            pass  # What ended the program must not keep us from reporting on it.
        return Exit(child, os.waitstatus_to_exitcode(ended[1]))
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start(launch: Launch, mask: set[int | signal.Signals]) -> int:
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            launch.replace_this_process()
        except NotExecutableError as error:
            os.write(writing, os.fsencode(str(error)))
        finally:
            os._exit(NotExecutableError.exit_status)
    os.close(writing)
    with open(reading, "rb") as failures:
        if failure := failures.read():
            os.waitpid(child, 0)
            raise NotExecutableError(os.fsdecode(failure))
    return child
