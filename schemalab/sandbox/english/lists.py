"""Cuts a prompt that lists several things into one stretch for each."""

import re
from dataclasses import replace
from itertools import islice, pairwise

from schemalab.sandbox.english import words
from schemalab.sandbox.english.clues import FILLS, Clues
from schemalab.sandbox.english.meanings import Meaning
from schemalab.sandbox.english.mentions import Mention

_BREAK = re.compile(r"\n|[;.!?] ", re.I)
_ENTRY = r"[^\W_][\w'’-]{0,30}(?: [^\W_][\w'’-]{0,30}){0,3}?"
_SERIES = re.compile(rf"\b(?:{_ENTRY}, ){{0,30}}{_ENTRY},? and {_ENTRY}(?=[.,;:!?\n)]|$| (?:for|to|in|at|on|with) )")
_AFTER_COLON = re.compile(r"(?<=: )(?:[^,;:.\n]{1,60}[,;] ){1,30}[^,;:.\n]{1,60}")
_BULLET = re.compile(r"^ {0,8}(?:[-*•]|\d\d?[.)]) +(.+)$", re.M)


def entries(clues: Clues, fields: list[tuple[Meaning, bool]], used: set[Mention], *, lone: bool = False) -> list[Clues]:
    """One set of clues for each of the things that these (field, is numeric) pairs describe together."""
    if clues.records:
        asked = {tuple(wanted.stems) for wanted, _ in fields}
        shared = [len(asked & {tuple(words.stems(key)) for key in islice(r, 100)}) for _, r in clues.records]
        if best := max(shared):
            return [clues.within(r) for (_, r), count in zip(clues.records, shared, strict=True) if count == best]
    if bullets := [match.span(1) for match in _BULLET.finditer(clues.prompt.text, clues.start, clues.end)]:
        return _stretches(clues, bullets)
    anchors = find_anchors(clues, fields, used)
    if not anchors and fields and (series := _series(clues, fields[0][0].owner)):
        is_taken = any(mention in used for entry in series for mention in entry.mentions)
        return [] if is_taken else series
    return around(clues, anchors) if anchors[1:] or lone else []


def find_anchors(clues: Clues, fields: list[tuple[Meaning, bool]], used: set[Mention]) -> list[Mention]:
    """The mentions that tell one thing from the next: those of the first field that the prompt fills twice."""
    kinds = [wanted.number_kind if numeric else wanted.text_kind for wanted, numeric in fields]
    lone: list[Mention] = []
    for kind in sorted(kinds, key=lambda kind: kind in ("title", "sentence", "query", "number", "currency")):
        for filler in FILLS.get(kind, (kind,))[:3] if kinds.count(kind) == 1 else ():
            free = [mention for mention in clues.mentions if mention.kind == filler and mention not in used]
            distinct = list({mention.value: mention for mention in free[::-1]}.values())[::-1]
            if len(distinct) > 1 and filler != "number":
                return sorted(distinct, key=lambda mention: mention.start)
            if free:
                lone = lone or free[:1]
                break
    return lone


def are_alike(clues: Clues, anchors: list[Mention]) -> bool:
    """Whether there are several, and they stand as equals: joined by "and", or each in a clause of its own."""
    gaps = [clues.prompt.text[left.end : right.start] for left, right in pairwise(anchors)]
    return bool(gaps) and all(re.search(r"\b(?:and|or|vs|versus|than|with)\b|[,;.?&\n]", gap) for gap in gaps)


def clause(clues: Clues, own: set[str], others: set[str]) -> Clues:
    """The stretch from the clause that holds one of the words `own` to the next that holds one of `others`."""
    cuts = [clues.start + match.end() for match in re.finditer(r"\n|[;.!?,] | and ", clues.text)]
    spans = list(pairwise([clues.start, *cuts, clues.end]))
    held = [set(words.stems(clues.prompt.text[start:end])) for start, end in spans]
    first = next((index for index, stems in enumerate(held) if stems & own), 0)
    last = next((i for i in range(first + 1, len(held)) if held[i] & others and not held[i] & own), len(held))
    narrowed = replace(clues, start=spans[first][0], end=spans[last - 1][1], outer=clues)
    return narrowed if narrowed.mentions else clues


def around(clues: Clues, anchors: list[Mention]) -> list[Clues]:
    """The prompt, cut between each anchor and the next at the strongest break."""
    text = clues.prompt.text
    openings = [match.end() for match in re.finditer(r"\n|[:.!?] ", text[: anchors[0].start])] if anchors else []
    cuts = [max([clues.start, *openings])]
    for left, right in pairwise(anchors):
        found = (list(re.finditer(mark, text[left.end : right.start])) for mark in (_BREAK, r",? and |, "))
        last = next((matches[-1] for matches in found if matches), None)
        cuts.append(left.end + last.end() if last else right.start)
    return _stretches(clues, list(pairwise([*cuts, clues.end]))) if anchors else []


def _series(clues: Clues, name: str) -> list[Clues]:
    """The entries of the list that stands under this name, such as "tags: red, green and blue"."""
    text = clues.prompt.text
    labels = [end for stem in words.stems(name[:100])[-1:] for _, end in clues._places(stem)]
    for label in labels or [clues.start]:
        found = (pattern.search(text, label, clues.end) for pattern in (_AFTER_COLON, _SERIES))
        if match := next((match for match in found if match and (not labels or match.start() - label < 40)), None):
            pieces = re.finditer(r"(?:^|[,;] (?:and )?| and )(.+?)(?=[,;] | and |$)", match[0])
            spans = [(match.start() + piece.start(1), match.start() + piece.end(1)) for piece in pieces]
            if match.re is _SERIES:  # nothing marks where its first entry starts: take as many words as the next
                size = len(text[slice(*spans[-1])].split())
                spans[0] = (spans[0][1] - len(" ".join(text[slice(*spans[0])].split()[-size:])), spans[0][1])
            if labels or match.re is _AFTER_COLON or len(spans) > 2:
                return _stretches(clues, spans)
    return []


def _stretches(clues: Clues, spans: list[tuple[int, int]]) -> list[Clues]:
    return [Clues(clues.prompt, start, end, clues.records, is_entry=True) for start, end in spans]
