"""A stream of one JSON object a line."""

import jiter

from schemalab.wire.framing import BOM, Frame, Framing
from schemalab.wire.shapes import as_object


class JsonLines(Framing):
    def __init__(self) -> None:
        self._held = bytearray()

    @staticmethod
    def opens(head: bytes) -> bool:
        """An unstreamed reply is a line of JSON too, but it is done."""
        line, ended, _ = head.removeprefix(BOM).lstrip().partition(b"\n")
        try:
            return bool(ended) and b'"done"' in line and as_object(jiter.from_json(line)).get("done") is False
        except ValueError:
            return False

    def feed(self, chunk: bytes) -> list[Frame]:
        self._held += chunk
        if b"\n" not in chunk:
            return []
        *lines, self._held = self._held.split(b"\n")
        return [_frame(bytes(line) + b"\n") for line in lines]

    def close(self) -> list[Frame]:
        rest = bytes(self._held)
        self._held.clear()
        return [_frame(rest)] if rest else []

    def rewrite(self, frame: Frame, data: bytes) -> bytes:
        return data + b"\n"


def _frame(raw: bytes) -> Frame:
    return Frame(raw, "", raw.removeprefix(BOM).strip() or None)
