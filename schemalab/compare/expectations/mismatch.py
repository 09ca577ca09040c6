"""One place at which an answer differs from what was expected."""

import json
from dataclasses import dataclass
from enum import Enum
from typing import Any


class Marker(Enum):
    MISSING = "nothing"  # in place of a value that is not there, which is not the same as null
    CALLS = "(calls)"  # the first step to the tool calls


MISSING = Marker.MISSING
Path = tuple[str | int | Marker, ...]


def field_name(path: Path, *, indexed: bool = True) -> str:
    """Such as `lines[0].sku`, or `lines[].sku` for every line. An argument is like `get_weather().city`."""
    name = ""
    if len(path) > 1 and path[0] is Marker.CALLS:
        name, path = f"{path[1]}()", path[2:]
    for step in path:
        if isinstance(step, int):
            name += f"[{step}]" if indexed else "[]"
        else:
            name += "." * bool(name) + (step.value if isinstance(step, Marker) else step)
    return name or "(answer)"


@dataclass(frozen=True)
class Mismatch:
    """`expected` is as the case spells it, and `got` may be MISSING."""

    path: Path
    expected: Any
    got: Any

    @property
    def field(self) -> str:
        return field_name(self.path)

    def texts(self, width: int = 200) -> tuple[str, str]:
        """What was expected and what came, each on one line. Long ones are shown from near where they part."""
        from rapidfuzz.distance import Prefix

        expected, got = (
            MISSING.value if value is MISSING else json.dumps(value, ensure_ascii=False)
            for value in (self.expected, self.got)
        )
        shared = Prefix.similarity(expected, got)
        start = shared - width // 4 if shared > width * 3 // 4 else 0

        def clip(text: str) -> str:
            return "…" * bool(start) + text[start : start + width] + "…" * (len(text) > start + width)

        return clip(expected), clip(got)

    def spoils(self, path: Path) -> bool:
        """Whether the field at `path` is this place, or lies inside or around it."""
        return all(mine == other for mine, other in zip(self.path, path, strict=False))

    def as_json(self) -> dict[str, Any]:
        is_missing = self.got is MISSING
        got = None if is_missing else self.got
        return {"field": self.field, "expected": self.expected, "got": got, "missing": is_missing}

    def __str__(self) -> str:
        expected, got = self.texts()
        return f"{self.field}: expected {expected}, got {got}"
