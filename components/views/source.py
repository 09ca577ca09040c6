"""Texts by line: two side by side as a diff, or one with lines marked."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from markupsafe import Markup

from components.views.basics import box, clip, count, join

_CONTEXT = 3
_MOST_ROWS = 400
_MOST_COMPARED = 4000  # matching lines takes quadratic time


def diff(before: str, after: str, titles: tuple[str, str], most_rows: int = _MOST_ROWS) -> Markup:
    """Without line numbers: both sides are laid out afresh, so they would not be the editor's."""
    columns = Markup('<col width="22"><col><col width="22"><col>')
    head = columns + Markup('<tr><th colspan="2">{}</th><th colspan="2">{}</th></tr>').format(*titles)
    rows: list[Markup] = []
    for html in _diff_rows(before.split("\n"), after.split("\n")):
        if len(rows) == most_rows:
            rows.append(_gap(f"only the first {most_rows:,} rows are shown"))
            break
        rows.append(html)
    return box(Markup('<table class="lines">{}{}</table>').format(head, join(rows)))


def _diff_rows(old: list[str], new: list[str]) -> Iterator[Markup]:
    # Indentation and a last comma shift with their neighbours, and are no change of their own.
    old_keys, new_keys = ([line.strip().rstrip(",") for line in lines[:_MOST_COMPARED]] for lines in (old, new))
    is_short = max(len(old), len(new)) <= 16  # else a change may be out of sight
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old_keys, new_keys).get_opcodes():
        pairs = list(zip_longest(range(old_start, old_end), range(new_start, new_end)))
        is_folded = kind == "equal" and not is_short and old != new and len(pairs) > 2 * _CONTEXT + 1
        for position, (left, right) in enumerate(pairs):
            if is_folded and _CONTEXT <= position < len(pairs) - _CONTEXT:
                if position == _CONTEXT:
                    yield _gap(count(len(pairs) - 2 * _CONTEXT, "unchanged line"))
                continue
            before, after = (("", ""),) * 2 if kind == "equal" else (("bad", "−"), ("good", "+"))
            yield Markup("<tr>{}{}</tr>").format(_cells(old, left, *before), _cells(new, right, *after))
    if max(len(old), len(new)) > _MOST_COMPARED:
        yield _gap(f"only the first {_MOST_COMPARED:,} lines are compared")


def marked_lines(lines: list[str], marked: Collection[int]) -> Markup:
    """The marked lines, counted from 1, with a little of their surroundings."""
    near = {
        index for line in marked for index in range(line - 1 - _CONTEXT, line + _CONTEXT) if 0 <= index < len(lines)
    }
    rows: list[Markup] = []
    for index in sorted(near)[:_MOST_ROWS]:
        if rows and index - 1 not in near:
            rows.append(_gap("", columns=2))
        tone, sign = ("bad", "▶") if index + 1 in marked else ("", " ")
        rows.append(Markup("<tr>{}</tr>").format(_cells(lines, index, tone, f"{index + 1}{sign}")))
    return box(Markup('<table class="lines"><col width="56"><col>{}</table>').format(join(rows)))


def _cells(lines: list[str], index: int | None, tone: str, margin: str) -> Markup:
    if index is None:
        return Markup("<td></td><td></td>")
    html = Markup('<td class="number {0}">{1}</td><td class="{0}">{2}</td>')
    return html.format(tone, margin, clip(lines[index], 2000))


def _gap(text: str, columns: int = 4) -> Markup:
    return Markup('<tr><td></td><td colspan="{}" class="quiet">… {}</td></tr>').format(columns - 1, text)
