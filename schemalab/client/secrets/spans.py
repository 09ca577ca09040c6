"""Stretches of a text that are to be masked."""

from collections.abc import Iterable

from schemalab.client.secrets.values import MASK

Span = tuple[int, int]


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def masked(text: str, spans: Iterable[Span], dropped: Iterable[Span] = ()) -> str:
    """The text with a mask for each of `spans`, and nothing for each of `dropped`."""
    spans = list(spans)
    starts = {start for start, _ in spans}
    pieces, copied = [], 0
    for start, end in merged([*spans, *dropped]):
        pieces += [text[copied:start], MASK if start in starts else ""]
        copied = end
    return "".join([*pieces, text[copied:]]) if pieces else text
