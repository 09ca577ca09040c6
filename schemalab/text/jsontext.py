"""Writing JSON, and reading the JSON that a model or a server wrote. What people type goes through document.py."""

import json
import math
from typing import Any

import jiter

_COMPACT = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def compact(value: Any) -> str:
    return _COMPACT.encode(value)


def excerpt(value: Any, width: int = 80) -> str:
    """A value on one short line, for a message."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= width else text[: width - 1] + "…"


def parse_strict(text: str) -> Any:
    """Standard JSON and nothing more: no duplicate keys, NaN or overflowing numbers. Raises ValueError."""
    value = jiter.from_json(text.encode("utf-8", "surrogatepass"), catch_duplicate_keys=True, allow_inf_nan=False)
    if not measure(value)[1]:
        raise ValueError("a number is too large")
    return value


def parse_partial(text: str) -> Any:
    """As much as a prefix of JSON says, or None. For display only: it ignores trailing junk."""
    try:
        return jiter.from_json(text.encode("utf-8", "replace"), partial_mode="trailing-strings", allow_inf_nan=False)
    except ValueError:
        return None


def measure(value: Any) -> tuple[int, bool]:
    """How many containers deep a value is, and whether all of its numbers are finite."""
    depth, finite, level = 0, True, [value]
    while True:
        below: list[Any] = []
        has_container = False
        for item in level:
            kind = type(item)
            if kind is dict:
                below += item.values()
                has_container = True
            elif kind is list:
                below += item
                has_container = True
            elif kind is float and not math.isfinite(item):
                finite = False
        if not has_container:
            return depth, finite
        depth, level = depth + 1, below


def mend(text: str) -> str:
    """Join surrogate pairs that arrived in halves, and replace the halves that stay alone."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
