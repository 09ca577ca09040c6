"""Without `alt=sse`, a stream is one JSON array that arrives an element at a time."""

import re

from schemalab.wire.framing import Frame, Framing

_START = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\[\s*\{\s*"(?:candidates|promptFeedback|usageMetadata|modelVersion|createTime|responseId)"'
)
_MARK = re.compile(rb'\\.?|["{}]', re.DOTALL)


class JsonArray(Framing):
    def __init__(self) -> None:
        self._held = bytearray()
        self._scanned = 0
        self._depth = 0
        self._in_string = False

    @staticmethod
    def opens(head: bytes) -> bool:
        return bool(_START.match(head))

    def feed(self, chunk: bytes) -> list[Frame]:
        self._held += chunk
        frames, taken, scanned = [], 0, len(self._held)
        for mark in _MARK.finditer(self._held, self._scanned):
            if mark[0] == b"\\":  # what it escapes is still to come
                scanned -= 1
            elif self._closes_element(bytes(mark[0])):
                frames.append(_frame(bytes(self._held[taken : mark.end()])))
                taken = mark.end()
        del self._held[:taken]
        self._scanned = scanned - taken
        return frames

    def close(self) -> list[Frame]:
        rest = bytes(self._held)
        self._held.clear()
        fault = "The stream ends in the middle of an event." if self._depth else ""
        return [Frame(rest, "end", None, fault)] if rest else []

    def rewrite(self, frame: Frame, data: bytes) -> bytes:
        return frame.raw.removesuffix(frame.data or b"") + data

    def _closes_element(self, mark: bytes) -> bool:
        if mark == b'"':
            self._in_string = not self._in_string
        elif not self._in_string and mark == b"{":
            self._depth += 1
        elif not self._in_string and mark == b"}" and self._depth:
            self._depth -= 1
            return not self._depth
        return False


def _frame(raw: bytes) -> Frame:
    return Frame(raw, "", raw[raw.index(b"{") :])
