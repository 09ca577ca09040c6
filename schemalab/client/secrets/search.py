"""Looks for known keys in text, however JSON or a URL has escaped them, and in Base64."""

import base64
import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import eq

from schemalab import limits
from schemalab.client.secrets.spans import Span, masked, merged

# Up to seven backslashes: arguments are JSON inside JSON, and a log may quote that once more.
_ESCAPE = re.compile(r"\\\\{0,6}(?:u00([2-7][0-9a-fA-F])|/)|%([2-7][0-9a-fA-F])")
_CUT_ESCAPE = re.compile(r"(?:\\{1,7}(?:u(?:0(?:0[2-7]?)?)?)?|%[2-7]?)\Z")
_LONGEST_ESCAPE = 12
# What all keys of one make begin with: Google's, Bedrock's, a JWT's header, or words such as `sk-ant-api03-`.
_PUBLIC_START = re.compile(r"AIzaSy|ABSK\w{18}|eyJ[\w-]*\.eyJ\w{8}|(?:[a-z]{1,9}\d{0,2}[-_]){1,3}")
_UNGUESSABLE = 6  # characters after that


class KeySearch:
    def __init__(self, keys: Iterable[str]) -> None:
        self._spellings = sorted({spelling for key in keys for spelling in _spellings(key)})
        self._longest = max(map(len, self._spellings), default=0)
        self._initials = re.compile("|".join({re.escape(spelling[0]) for spelling in self._spellings}))

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def mask(self, text: str) -> str:
        """Also where a message has cut a long value short."""
        spans = self.spans(text)
        for spelling in self._spellings if "…" in text or "..." in text else ():
            for start, _ in _occurrences(_telling_part(spelling), text):
                end = start + sum(takewhile(bool, map(eq, spelling, text[start : start + len(spelling)])))
                if text.startswith(("…", " …", "..."), end):
                    spans.append((start, end))
        return masked(text, spans)

    def is_given_away_by(self, beginning: str) -> bool:
        plain = _Unescaped(beginning).text
        return any(plain.startswith(_telling_part(spelling)) for spelling in self._spellings)

    def spans(self, text: str) -> list[Span]:
        found = list(self._occurrences(text))
        if self and _has_escapes(text):
            plain = _Unescaped(text)
            found += [(plain.source(start), plain.source(end)) for start, end in self._occurrences(plain.text)]
        return merged(found)

    def unfinished(self, text: str) -> tuple[int, int]:
        """Where an ending starts that may be the beginning of a key, and how many of the key's characters it has.

        With no such ending, that is the text's length and 0.
        """
        skipped = max(0, len(text) - self._longest * _LONGEST_ESCAPE)
        ending = text[skipped:]
        if "\\" not in ending and "%" not in ending:
            start = self._beginning(ending)
            return skipped + start, len(ending) - start
        cut = _CUT_ESCAPE.search(ending, max(0, len(ending) - _LONGEST_ESCAPE))
        plain = _Unescaped(ending[: cut.start()] if cut else ending)
        start = self._beginning(plain.text)
        return skipped + plain.source(start), len(plain.text) - start

    def _beginning(self, text: str) -> int:
        for initial in self._initials.finditer(text, max(0, len(text) - self._longest)):
            rest = text[initial.start() :]
            at = bisect_left(self._spellings, rest)
            if any(spelling != rest and spelling.startswith(rest) for spelling in self._spellings[at : at + 2]):
                return initial.start()
        return len(text)

    def _occurrences(self, text: str) -> Iterator[Span]:
        for spelling in self._spellings:
            yield from _occurrences(spelling, text)


def _occurrences(part: str, text: str) -> Iterator[Span]:
    end = 0
    while (start := text.find(part, end)) >= 0:
        end = start + len(part)
        yield start, end


def _telling_part(key: str) -> str:
    """A key that is cut short is masked from this length on. Were it less, one could guess a key letter by letter."""
    public = _PUBLIC_START.match(key)
    return key[: max(limits.SHORTEST_SECRET, min(len(key) // 2, (public.end() if public else 0) + _UNGUESSABLE))]


def _spellings(key: str) -> set[str]:
    """Those that undoing `_ESCAPE` does not lead back to the key. A reply's bytes are searched as Latin-1."""
    escaped = json.dumps(key)[1:-1]
    written = {key, escaped, json.dumps(escaped)[1:-1], key.encode(errors="replace").decode("latin-1")}
    return written | {_Unescaped(spelling).text for spelling in written} | _in_base64(key)


def _in_base64(key: str) -> set[str]:
    """The letters that the key alone decides, at each of the three offsets that it can have in a longer text."""
    data, spellings = key.encode(errors="replace"), set()
    for offset, skipped in enumerate((0, 2, 3)):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            spellings.add(encode(bytes(offset) + data).decode()[skipped : (offset + len(data)) * 4 // 3])
    return {spelling for spelling in spellings if len(spelling) >= limits.SHORTEST_SECRET}


def _has_escapes(text: str) -> bool:
    return "\\u00" in text or "\\/" in text or "%" in text


class _Unescaped:
    """A text with its escapes undone, and the way back to its offsets."""

    def __init__(self, source: str) -> None:
        self._escapes: list[int] = []  # offsets in `text`
        self._saved = [0]  # characters saved before the first escape, after it, and so on
        self.text = _ESCAPE.sub(self._undo, source)

    def _undo(self, escape: re.Match[str]) -> str:
        self._escapes.append(escape.start() - self._saved[-1])
        self._saved.append(self._saved[-1] + len(escape[0]) - 1)
        return chr(int(escape[1] or escape[2] or "2f", 16))

    def source(self, offset: int) -> int:
        return offset + self._saved[bisect_left(self._escapes, offset)]
