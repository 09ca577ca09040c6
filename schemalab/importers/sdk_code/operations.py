"""Operators, and the few built-in functions and methods that shape a request. Each gives NotImplemented if unsure."""

import contextlib
import inspect
import json
import math
import operator
import string
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from schemalab.importers.sdk_code.memory import Memory
from schemalab.text import jsontext
from schemalab.text.document import Span
from schemalab.wire.sdk.calls import Invocation
from schemalab.wire.sdk.values import OMITTED, Entries, Gap, Placeholder, is_known_text, rebuilt, spread

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_LARGEST = 2**64
_OF_TEXT: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("strip", "trim"), str.strip),
    **dict.fromkeys(("lstrip", "trimStart"), str.lstrip),
    **dict.fromkeys(("rstrip", "trimEnd"), str.rstrip),
    "dedent": textwrap.dedent,
    "cleandoc": inspect.cleandoc,
}
_REARRANGING = {"pop", "remove", "clear", "sort", "reverse", "shift", "splice"}


def is_true(value: Any, is_python: bool) -> bool | None:
    """None where only running the script would tell."""
    if isinstance(value, Placeholder) or (
        isinstance(value, list | dict) and any(isinstance(each, Gap) for each in value)
    ):
        return None
    return bool(value) or (isinstance(value, list | dict) and not is_python)


def members_of(value: Any) -> list[Any]:
    """Those that `*value` or `...value` gives."""
    if isinstance(value, Placeholder):
        return [Gap(value, value.span)]
    return list(value) if isinstance(value, list | dict) else []


def joined(parts: Sequence[Any], span: Span) -> Any:
    if not all(isinstance(part, str) or type(part) is int or type(part) is float for part in parts):
        return NotImplemented
    text = "".join(map(str, parts))
    return Placeholder(text, span, is_text=True) if any(isinstance(part, Placeholder) for part in parts) else text


def operate(sign: str, operands: list[Any], span: Span) -> Any:
    match sign, operands:
        case "text", _:
            return joined(operands, span)
        case "-", [int() | float() as number]:
            return -number
        case _, [int() | float() as left, int() | float() as right] if sign in _ARITHMETIC and (right or sign != "/"):
            return _ARITHMETIC[sign](left, right) if max(abs(left), abs(right)) < _LARGEST else NotImplemented
        case "+", [list(), list() | Placeholder()] | [Placeholder(), list()]:
            return members_of(operands[0]) + members_of(operands[1])
        case "+", _ if any(is_known_text(each) or getattr(each, "is_text", False) for each in operands):
            return joined(operands, span)
        case "|", [dict() as first, dict() | Placeholder() as second]:
            return rebuilt(first, (first | spread(second)).items())
        case "==" | "!=", [left, right] if not any(isinstance(each, Placeholder) for each in operands):
            if None in operands or OMITTED in operands or not any(isinstance(each, list | dict) for each in operands):
                return ((left or None) == (right or None) if OMITTED in operands else left == right) == (sign == "==")
    return NotImplemented


def call_function(call: Invocation, plain: Callable[[Any], Any]) -> Any:
    """`plain` gives a value as JSON, or NotImplemented if it holds a placeholder."""
    match call.path, call.arguments:
        case "dict", [] | [dict()]:
            return Entries(spread(call.argument(0)) | call.keywords, call.span)
        case "list" | "tuple" | "Object.keys", [list() | dict() as members]:
            return list(members)
        case "Object.freeze" | "structuredClone" | "copy.deepcopy" | "copy.copy", [value]:
            return _copy(value)
        case "typing.cast" | "cast", [_, value]:
            return value
        case "str" | "String", [value]:
            return joined([value], call.span)
        case "textwrap.dedent" | "inspect.cleandoc", [str() as text]:
            return _changed(text, _OF_TEXT[call.name])
        case "json.dumps" | "JSON.stringify", [value] if (value := plain(value)) is not NotImplemented:
            if not call.is_python:
                return jsontext.compact(value)
            if call.keywords in ({}, {"indent": 2}, {"indent": 4}):
                return json.dumps(value, indent=call.keywords.get("indent"))
        case "json.loads" | "JSON.parse", [text] if is_known_text(text):
            with contextlib.suppress(ValueError):
                return jsontext.parse_strict(text)
    return NotImplemented


def call_method(owner: Any, call: Invocation, memory: Memory) -> Any:
    match owner, call.name, call.arguments:
        case list(), "append" | "push", added:
            return memory.insert(owner, len(owner), added)
        case list(), "extend", [added]:
            return memory.insert(owner, len(owner), members_of(added))
        case list(), "insert", [int() as index, added] if abs(index) < _LARGEST // 4:
            return memory.insert(owner, index, [added])
        case list(), "unshift", added:
            return memory.insert(owner, 0, added)
        case list(), "concat", others:
            return [
                each for part in (owner, *others) for each in ([part] if isinstance(part, dict) else members_of(part))
            ]
        case list() | dict(), "copy" | "slice", []:
            return rebuilt(owner, owner.items()) if isinstance(owner, dict) else list(owner)
        case list(), name, _ if name in _REARRANGING:
            owner[:] = [Gap(f"${{{name}(…)}}", call.span)]
        case (list() as parts, "join", [str() as glue]) | (str() as glue, "join", [list() as parts]):
            return joined([piece for part in parts for piece in (glue, part)][1:], call.span)
        case dict(), "update", _:
            for key, value in (spread(call.argument(0)) | call.keywords).items():
                memory.store(owner, key, value)
        case dict(), "get" | "pop" | "setdefault", [str() as key, *_] if (
            is_true(owner, True) is not None or key in owner
        ):
            value = owner.get(key, call.argument(1))
            if call.name != "get":
                memory.store(owner, key, OMITTED if call.name == "pop" else value)
            return value
        case dict(), "keys", []:
            return list(owner)
        case dict(), "values", [] if is_true(owner, True):
            return list(owner.values())
        case dict(), "model_dump" | "to_dict", []:
            return owner
        case str(), name, [] if name in _OF_TEXT:
            return _changed(owner, _OF_TEXT[name])
        case str(), "format", _ if is_known_text(owner):
            return _formatted(owner, call)
    return NotImplemented


def is_json_scalar(value: Any) -> bool:
    return not isinstance(value, int | float) or (abs(value) < 10**300 and math.isfinite(value))


def _changed(text: str, change: Callable[[str], str]) -> Any:
    if not isinstance(text, Placeholder):
        return change(text)
    return Placeholder(change(text), text.span, is_text=True)


def _copy(value: Any) -> Any:
    """Two levels, which is as deep as scripts go on to change a copy."""
    if isinstance(value, dict):
        return rebuilt(value, ((key, each.copy() if type(each) is list else each) for key, each in value.items()))
    return list(value) if isinstance(value, list) else value


def _formatted(template: str, call: Invocation) -> Any:
    parts: list[Any] = []
    positional = iter(call.arguments)
    try:
        for text, name, style, conversion in string.Formatter().parse(template):
            parts.append(text)
            if name is not None:
                parts.append(
                    None if style or conversion else call.keywords.get(name) if name else next(positional, None)
                )
    except ValueError:
        return NotImplemented
    return joined(parts, call.span)
