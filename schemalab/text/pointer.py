"""JSON Pointers (RFC 6901), the one way that a place in a value is named."""

from collections.abc import Iterable
from typing import Any


def child(pointer: str, key: str | int) -> str:
    if isinstance(key, str) and ("~" in key or "/" in key):
        key = key.replace("~", "~0").replace("/", "~1")
    return f"{pointer}/{key}"


def join(path: Iterable[str | int]) -> str:
    return "".join(child("", key) for key in path)


def unescape(step: str) -> str:
    return step.replace("~1", "/").replace("~0", "~")


def split(pointer: str) -> list[str]:
    return [unescape(step) for step in pointer.split("/")[1:]]


def last(pointer: str) -> str:
    """The key that a pointer ends in; empty for the root."""
    return unescape(pointer.rpartition("/")[2])


def parent(pointer: str) -> str:
    return pointer.rpartition("/")[0]


def is_within(pointer: str, ancestor: str) -> bool:
    return pointer == ancestor or pointer.startswith(ancestor + "/")


def lookup(value: Any, pointer: str) -> Any:
    """The value at `pointer`. Raises LookupError when there is none."""
    for key in split(pointer):
        if isinstance(value, dict):
            value = value[key]
        elif isinstance(value, list) and key.isascii() and key.isdigit() and len(key) < 12:
            value = value[int(key)]
        else:
            raise LookupError(pointer)
    return value
