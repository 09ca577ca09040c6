"""Texts by line: two side by side as a diff, or one with lines marked."""

from collections.abc import Callable, Collection, Iterator
from itertools import zip_longest
from typing import Any

from markupsafe import Markup

from components.shared.views.basics import box, clip, join
from schemalab.text import folding, jsontext
from schemalab.text.jsondiff import json_stretches
from schemalab.text.linediff import Stretch, stretches
from schemalab.text.plural import count

_CONTEXT = 3
_MOST_ROWS = 400
_MOST_COMPARED = 4000  # matching lines takes quadratic time

_Aligner = Callable[[list[str], list[str]], Iterator[Stretch]]


def json_diff(before: Any, after: Any, titles: tuple[str, str], most_rows: int = _MOST_ROWS) -> Markup:
    return diff(jsontext.pretty(before), jsontext.pretty(after), titles, most_rows, json_stretches)


def diff(
    before: str, after: str, titles: tuple[str, str], most_rows: int = _MOST_ROWS, align: _Aligner = stretches
) -> Markup:
    """Without line numbers: both sides are laid out afresh, so they would not be the editor's."""
    head = Markup("<tr><th>{}</th><th>{}</th></tr>").format(*titles)
    rows: list[Markup] = []
    for html in _diff_rows(before.split("\n"), after.split("\n"), align):
        if len(rows) == most_rows:
            rows.append(_gap(f"only the first {most_rows:,} rows are shown"))
            break
        rows.append(html)
    return box(Markup('<table class="lines diff">{}{}</table>').format(head, join(rows)))


def _diff_rows(old: list[str], new: list[str], align: _Aligner) -> Iterator[Markup]:
    is_short = max(len(old), len(new)) <= 16  # else a change may be out of sight
    for stretch in align(old[:_MOST_COMPARED], new[:_MOST_COMPARED]):
        pairs = list(zip_longest(stretch.old, stretch.new))
        is_folded = stretch.is_same and not is_short and old != new and len(pairs) > 2 * _CONTEXT + 1
        for position, (left, right) in enumerate(pairs):
            if is_folded and _CONTEXT <= position < len(pairs) - _CONTEXT:
                if position == _CONTEXT:
                    yield _gap(count(len(pairs) - 2 * _CONTEXT, "unchanged line"))
                continue
            before, after = ("", "") if stretch.is_same else ("bad", "good")
            yield Markup("<tr>{}{}</tr>").format(_cell(old, left, before), _cell(new, right, after))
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
            rows.append(_gap(""))
        tone, sign = ("bad", "▶") if index + 1 in marked else ("", " ")
        html = Markup('<tr><td class="number {}">{}{}</td>{}</tr>')
        rows.append(html.format(tone, index + 1, sign, _cell(lines, index, tone)))
    return box(Markup('<table class="lines"><col width="56"><col>{}</table>').format(join(rows)))


def _cell(lines: list[str], index: int | None, tone: str) -> Markup:
    """Lean, since the browser sanitises every element and attribute. The style sheet adds a diff's signs."""
    if index is None:
        return Markup("<td></td>")
    return Markup('<td class="{1}">{0}</td>' if tone else "<td>{0}</td>").format(
        clip(folding.fold_pasted(lines[index]), 2000), tone
    )


def _gap(text: str) -> Markup:
    return Markup('<tr><td colspan="2" class="quiet">… {}</td></tr>').format(text)
