"""Server-sent events from bytes. Unlike a client library it keeps the raw bytes."""

import re

from schemalab.wire.framing import BOM, Frame, Framing

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:data|event|id|retry)?:")


class ServerSentEvents(Framing):
    def __init__(self) -> None:
        self._partial: list[bytes] = []
        self._lines: list[bytes] = []
        self._gap = bytearray()  # line ends that belong to no event
        self._after_cr = False
        self._at_start = True

    @staticmethod
    def opens(head: bytes) -> bool:
        return bool(_START.match(head))

    def feed(self, chunk: bytes) -> list[Frame]:
        if not chunk:
            return []
        if self._after_cr and chunk.startswith(b"\n"):
            chunk = chunk[1:]
            if self._lines:
                self._lines[-1] += b"\n"
            else:
                self._gap += b"\n"
        self._after_cr = chunk.endswith(b"\r")
        # Bytes split at CR, LF and CRLF only; text would also split at U+2028, which is legal in JSON.
        lines = chunk.splitlines(keepends=True)
        unfinished = lines.pop() if lines and lines[-1][-1] not in b"\r\n" else None
        if lines and self._partial:
            lines[0] = b"".join([*self._partial, lines[0]])
            self._partial = []
        if unfinished:
            self._partial.append(unfinished)
        frames = []
        for line in lines:
            if line[0] not in b"\r\n":
                self._lines.append(line)
            elif self._lines:
                frames.append(self._frame(line))
            else:
                self._gap += line
        return frames

    def close(self) -> list[Frame]:
        """The last event may lack its blank line."""
        if self._partial:
            self._lines.append(b"".join(self._partial))
            self._partial = []
        return [self._frame(b"")] if self._lines or self._gap else []

    def rewrite(self, frame: Frame, data: bytes) -> bytes:
        others = (line for line in frame.raw.removeprefix(BOM).splitlines() if line and not line.startswith(b"data:"))
        return b"\n".join([*others, b"data: " + data]) + b"\n\n"

    def _frame(self, blank: bytes) -> Frame:
        lines, self._lines = self._lines, []
        raw = b"".join([self._gap, *lines, blank])
        self._gap.clear()
        if self._at_start and lines:
            lines[0], self._at_start = lines[0].removeprefix(BOM), False
        if len(lines) == 1 and (line := lines[0])[:6] == b"data: ":  # as nearly every event of a chat stream is
            return Frame(raw, "", line[6:].rstrip(b"\r\n"))
        name, data = b"", []
        for line in lines:
            field, _, value = line.rstrip(b"\r\n").partition(b":")
            if field == b"data":
                data.append(value.removeprefix(b" "))
            elif field == b"event":
                name = value.removeprefix(b" ")
        return Frame(raw, name.decode(errors="replace"), b"\n".join(data) if data else None)
