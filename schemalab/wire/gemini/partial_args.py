"""A call's arguments in pieces, as Vertex sends them with `streamFunctionCallArguments`."""

import re
from typing import Any

from schemalab.text import jsontext
from schemalab.wire.gemini.names import field, listed
from schemalab.wire.shapes import as_object, as_text

# One step of a JSON Path: an index, a quoted name, or a name after a dot.
PATH_STEP = r"""\[(\d{1,9})\]|\['(.*?)'\]|\["(.*?)"\]|\.([^.\[]+)"""
_MOST_STEPS = 100

_Path = tuple[str | int, ...]


class PartialArguments:
    """Each piece has a path and a value. A string goes on for as long as its pieces say `willContinue`."""

    def __init__(self) -> None:
        self._values: dict[_Path, Any] = {}  # a string stands as the list of its pieces
        self._open: set[_Path] = set()

    def add(self, call: dict[str, Any]) -> None:
        """Raises ValueError for a path that cannot be read."""
        for piece in listed(field(call, "partialArgs")):
            path, text = _read_path(as_text(field(piece, "jsonPath"))), field(piece, "stringValue")
            if isinstance(text, str):
                if path not in self._open:
                    self._values[path] = []
                self._values[path].append(text)
            elif isinstance(value := _number_or_boolean(piece), int | float):
                self._values[path] = value
            elif piece.keys() & {"nullValue", "null_value"}:
                self._values[path] = None
            if field(piece, "willContinue") and isinstance(self._values.get(path), list):
                self._open.add(path)
            else:
                self._open.discard(path)

    def joined(self, given: Any) -> dict[str, Any]:
        """Laid over the `args` that came whole. Raises ValueError where the paths do not fit together."""
        arguments = as_object(given)
        for path, value in self._values.items():
            try:
                _put(arguments, path, "".join(value) if isinstance(value, list) else value)
            except (LookupError, TypeError):
                raise ValueError(f"a piece at {jsontext.excerpt(list(path))} does not fit the earlier ones") from None
        return arguments


def _number_or_boolean(piece: dict[str, Any]) -> Any:
    number = field(piece, "numberValue")
    return field(piece, "boolValue") if number is None else number


def _read_path(text: str) -> _Path:
    steps: list[str | int] = []
    position, pattern = 1, re.compile(PATH_STEP)
    while len(steps) < _MOST_STEPS and (found := pattern.match(text, position)):
        steps.append(int(found[1]) if found[1] else "".join(found.groups("")))
        position = found.end()
    if not (text.startswith("$") and steps and position == len(text)):
        raise ValueError(f"{jsontext.excerpt(text)} is not the path of an argument")
    return tuple(steps)


def _has_such_steps(holder: Any, step: str | int) -> bool:
    return isinstance(holder, list if isinstance(step, int) else dict)


def _put(holder: Any, path: _Path, value: Any) -> None:
    step, rest = path[0], path[1:]
    if not _has_such_steps(holder, step):
        raise TypeError(step)
    if step == len(holder):
        holder.append(None)
    if not rest:
        holder[step] = value
        return
    if (holder[step] if isinstance(step, int) else holder.get(step)) is None:
        holder[step] = [] if isinstance(rest[0], int) else {}
    _put(holder[step], rest, value)
