"""A JSON value as a foldable tree, with violations marked where they stand."""

from collections.abc import Iterable
from html import escape
from typing import Any

from markupsafe import Markup

from components.shared.views.basics import NOTHING, box, clip, fold, table
from schemalab.schema.validation import Problem
from schemalab.text import jsontext, pointer
from schemalab.text.plural import count

_MOST_NODES = 300
_MOST_LIVE_NODES = 60
_MOST_TABLE_ROWS = 200


def json_tree(value: Any, problems: Iterable[Problem] = (), *, live: bool = False) -> Markup:
    """A large value shows its start; a growing one shows its end."""
    writer = _Writer({problem.pointer: problem.keyword for problem in problems}, live)
    return Markup('<div class="tree">{}</div>').format(Markup(writer.node(value, "", "")))


class _Writer:
    def __init__(self, faults: dict[str, str], live: bool) -> None:
        self._faults = faults
        self._live = live
        self._room = _MOST_LIVE_NODES if live else _MOST_NODES

    def node(self, value: Any, place: str, name: str) -> str:
        self._room -= 1
        fault = f' <span class="fault bad">✕ {escape(self._faults[place])}</span>' if place in self._faults else ""
        if not isinstance(value, dict | list) or not value:
            text = escape(clip(jsontext.compact(value), 5000, keep_end=self._live))
            kind = "string" if isinstance(value, str) else "scalar"
            return f'<div>{name}<span class="{kind}">{text}</span>{fault}</div>'
        size = f"{{{count(len(value), 'field')}}}" if isinstance(value, dict) else f"[{count(len(value), 'item')}]"
        summary = f'<summary>{name}<span class="quiet">{size}</span>{fault}</summary>'
        return f"<details open>{summary}<div>{self._members(value, place)}</div></details>"

    def _members(self, value: Any, place: str) -> str:
        keys = value if isinstance(value, dict) else range(len(value))
        lines: list[str] = []
        for key in reversed(keys) if self._live else keys:
            if self._room <= 0:
                lines.append(f'<div class="quiet">… {len(value) - len(lines):,} more</div>')
                break
            name = f'<span class="key">{escape(clip(str(key), 200))}</span>: '
            lines.append(self.node(value[key], pointer.child(place, key), name))
        return "".join(reversed(lines) if self._live else lines)


def tables_in(value: Any) -> Markup:
    """Each array of objects, at the root or reached through objects, as a table."""
    found: list[Markup] = []
    pending = [("", value)]
    for place, node in pending:
        if isinstance(node, dict):
            pending += [(pointer.child(place, key), member) for key, member in node.items()]
        elif isinstance(node, list) and node and all(isinstance(item, dict) for item in node) and len(found) < 3:
            found.append(_table(place, node))
    return NOTHING.join(found)


def _table(place: str, items: list[dict[str, Any]]) -> Markup:
    shown = items[:_MOST_TABLE_ROWS]
    columns = list(dict.fromkeys(key for item in shown for key in item))[:30]
    rows = ([_cell(item[key]) if key in item else "" for key in columns] for item in shown)
    size = count(len(items), "row") + (f", the first {len(shown)} shown" if len(shown) < len(items) else "")
    return fold(f"{place or 'The answer'} as a table ({size})", box(table(columns, rows)), is_open=len(items) <= 20)


def _cell(value: Any) -> str:
    return clip(value if isinstance(value, str) else jsontext.compact(value), 300)
