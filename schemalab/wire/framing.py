"""How a stream is cut into events."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from msgspec import Struct

BOM = b"\xef\xbb\xbf"


class Frame(Struct, frozen=True, gc=False):
    """One event. The `raw` of a stream's frames, joined, is the stream."""

    raw: bytes
    name: str
    data: bytes | None  # None where it has no payload, as a comment has none
    fault: str = ""  # why these bytes are no event


class Framing(ABC):
    """Cuts one stream into frames, however its bytes are split."""

    @staticmethod
    @abstractmethod
    def opens(head: bytes) -> bool:
        """Whether a body that starts with these bytes is such a stream. It may take more of them to say yes."""

    @abstractmethod
    def feed(self, chunk: bytes) -> list[Frame]:
        """The frames that this chunk completes."""

    @abstractmethod
    def close(self) -> list[Frame]:
        """What is left when the body ends."""

    @abstractmethod
    def rewrite(self, frame: Frame, data: bytes) -> bytes:
        """The frame's bytes with another payload, which is JSON on one line."""

    def readable(self, frame: Frame) -> bytes:
        """The frame as text for people."""
        return frame.raw


class Splitter:
    """Cuts any body into frames. The framing is read off the bytes, since servers get the content type wrong."""

    _HEAD_BYTES = 256

    def __init__(self, framings: Iterable[type[Framing]]) -> None:
        self.framing: Framing | None = None
        self._candidates = tuple(framings)
        self._unframed = bytearray()
        self._has_a_line = False

    @property
    def unframed(self) -> bytes:
        """The body so far, while it has not shown itself to be a stream."""
        return bytes(self._unframed)

    def is_stream(self, body: bytes) -> bool:
        return any(framing.opens(body) for framing in self._candidates)

    def feed(self, chunk: bytes) -> list[Frame]:
        if self.framing:
            return self.framing.feed(chunk)
        # A stream shows itself in its first bytes, or else by the end of its first line.
        ends_first_line = not self._has_a_line and b"\n" in chunk
        may_show = ends_first_line or len(self._unframed) <= self._HEAD_BYTES
        self._has_a_line |= ends_first_line
        self._unframed += chunk
        if may_show:
            head = self.unframed
            if found := next((framing for framing in self._candidates if framing.opens(head)), None):
                self.framing = found()
                self._unframed.clear()
                return self.framing.feed(head)
        return []

    def close(self) -> list[Frame]:
        return self.framing.close() if self.framing else []
