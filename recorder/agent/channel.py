"""What the two ways to the agent, a call in this process and a socket, have in common."""

from typing import Protocol

from recorder.agent.status import Reply, Status


class Channel(Protocol):
    """Carries requests to one process's agent."""

    def request(self, text: str, fd: int | None = None) -> Reply:
        """Sends a request, with a file if one is given, and returns the agent's reply."""

    def watch(self) -> None:
        """Subscribes to the end of the running recording, so that `wait` cannot miss it."""

    def wait(self, timeout: float) -> Status | None:
        """The last status if the recording ends in time, else None.

        Raises NotRecordingError if the process died without giving one.
        """

    def is_alive(self) -> bool:
        """Whether the process that holds the agent still runs."""

    def close(self) -> None:
        """Releases what the channel holds. The recording is not affected."""
