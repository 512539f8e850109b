"""Messages on a pipe. multiprocessing has the same, but importing it takes a twentieth of a run."""

import os
import selectors

# These two need no descriptor. Some builds for macOS lack the first.
Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
_SIZE_BYTES = 8


class Connection:
    """One end of a pipe."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        descriptor, self._descriptor = self._descriptor, -1
        if descriptor >= 0:
            os.close(descriptor)

    def send_bytes(self, message: bytes) -> None:
        rest = memoryview(len(message).to_bytes(_SIZE_BYTES) + message)
        while rest:
            rest = rest[os.write(self._descriptor, rest) :]

    def recv_bytes(self) -> bytes:
        """Raises EOFError if the other end is closed."""
        return self._read(int.from_bytes(self._read(_SIZE_BYTES)))

    def poll(self, seconds: float) -> bool:
        """Whether a message, or the end, comes within this time."""
        with Selector() as selector:
            selector.register(self._descriptor, selectors.EVENT_READ)
            return bool(selector.select(seconds))

    def _read(self, size: int) -> bytes:
        parts = []
        while size:
            if not (part := os.read(self._descriptor, min(size, 1 << 20))):
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)


def pipe() -> tuple[Connection, Connection]:
    """The end to read from, and the end to write to."""
    reader, writer = os.pipe()
    return Connection(reader), Connection(writer)
