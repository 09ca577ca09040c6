"""Server-sent events from bytes, however they are split. Unlike a client library it keeps the raw bytes."""

from msgspec import Struct

_BOM = b"\xef\xbb\xbf"


class Frame(Struct, frozen=True, gc=False):
    raw: bytes
    name: str
    data: bytes | None  # None for comments alone


class Parser:
    def __init__(self) -> None:
        self._partial: list[bytes] = []
        self._lines: list[bytes] = []
        self._after_cr = False
        self._at_start = True

    def feed(self, chunk: bytes) -> list[Frame]:
        if not chunk:
            return []
        if self._after_cr and chunk[0] == 10:
            chunk = chunk[1:]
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
        return frames

    def close(self) -> list[Frame]:
        """The last event, which may lack its blank line."""
        if self._partial:
            self._lines.append(b"".join(self._partial))
            self._partial = []
        return [self._frame(b"")] if self._lines else []

    def _frame(self, blank: bytes) -> Frame:
        lines, self._lines = self._lines, []
        if self._at_start:
            lines[0], self._at_start = lines[0].removeprefix(_BOM), False
        if len(lines) == 1 and (line := lines[0])[:6] == b"data: ":  # as nearly every event of a chat stream is
            return Frame(line + blank, "", line[6:].rstrip(b"\r\n"))
        name, data = b"", []
        for line in lines:
            field, _, value = line.rstrip(b"\r\n").partition(b":")
            if field == b"data":
                data.append(value.removeprefix(b" "))
            elif field == b"event":
                name = value.removeprefix(b" ")
        return Frame(b"".join(lines) + blank, name.decode(errors="replace"), b"\n".join(data) if data else None)
