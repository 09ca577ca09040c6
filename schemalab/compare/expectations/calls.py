"""Holds a reply's tool calls to those that a case expects."""

from collections.abc import Iterator, Sequence
from typing import Any

from schemalab.compare.expectations.fields import field_mismatches, fields_in, fits
from schemalab.compare.expectations.mismatch import Marker, Mismatch, Path
from schemalab.compare.expectations.pairing import pair_in_any_order, pair_in_order
from schemalab.compare.expectations.spelling import (
    LIST_MATCHERS,
    ExpectationError,
    check_fields,
    check_keys,
    matcher_of,
    placed_items,
    suggestion,
)
from schemalab.conversation.turns import Call
from schemalab.text import pointer

_Call = dict[str, Any]  # a name, and perhaps arguments

_CALL_KEYS = ("name", "arguments")
_SHAPE = "A call is a tool's name, or an object such as {name: get_weather, arguments: {city: Paris}}."


def expected_calls(expected: Any, place: str = "") -> list[tuple[str, _Call]]:
    """Each with its pointer, and as an object however it is written."""
    if matcher := matcher_of(expected):
        expected, place = expected[matcher], pointer.child(place, matcher)
    return [(at, {"name": call} if isinstance(call, str) else call) for at, call in placed_items(expected, place)]


def check_calls(expected: Any, place: str = "") -> None:
    """Raises ExpectationError for what is not a call, a list of calls, or a matcher around such a list."""
    if (matcher := check_keys(expected, place)) and matcher not in LIST_MATCHERS:
        raise ExpectationError(f"`{matcher}` does not apply to calls. Choose from {', '.join(LIST_MATCHERS)}.", place)
    for at, call in expected_calls(expected, place):
        if not isinstance(call, dict):
            raise ExpectationError(f"{_SHAPE} For no call at all, write [].", at)
        if unknown := [key for key in call if key not in _CALL_KEYS]:
            cause = f"A call has no `{unknown[0]}`. {suggestion(unknown[0], _CALL_KEYS)}"
            raise ExpectationError(cause, pointer.child(at, unknown[0]))
        if isinstance(call.get("arguments"), str):
            raise ExpectationError("Write the arguments as an object, with no quotes around it.", f"{at}/arguments")
        if not isinstance(call.get("name"), str) or not isinstance(call.get("arguments", {}), dict):
            raise ExpectationError(_SHAPE, at)
        check_fields(call.get("arguments"), f"{at}/arguments")


def call_fields(expected: Any) -> Iterator[Path]:
    """Which calls are made is one field, and each argument that is named is another."""
    yield (Marker.CALLS,)
    for _, call in expected_calls(expected):
        if call.get("arguments"):
            yield from fields_in(call["arguments"], (Marker.CALLS, call["name"]))


def call_mismatches(expected: Any, calls: Sequence[Call]) -> Iterator[Mismatch]:
    """Where the right tools were called, their wrong arguments. Otherwise, the calls as a whole."""
    wanted, got = [call for _, call in expected_calls(expected)], list(map(_as_object, calls))
    matcher = matcher_of(expected)
    pairs = _pairs(matcher, wanted, got)
    if len(pairs) < len(wanted) or (len(got) > len(wanted) and matcher not in ("$contains", "$in_order")):
        yield Mismatch((Marker.CALLS,), expected, got)
        return
    for index, call in enumerate(wanted):
        if "arguments" in call:
            yield from field_mismatches(call["arguments"], got[pairs[index]]["arguments"], (Marker.CALLS, call["name"]))


def _pairs(matcher: str, wanted: list[_Call], got: list[_Call]) -> dict[int, int]:
    """Calls that fit whole come first. Others pair by name, so that the argument at fault can be shown."""
    if matcher in ("", "$in_order"):
        whole = pair_in_order(wanted, got, fits)
        return whole if len(whole) == len(wanted) else pair_in_order(wanted, got, _is_same_tool)
    pairs = pair_in_any_order(wanted, got, fits)
    spare = sorted(set(range(len(got))).difference(pairs.values()))
    for index, call in enumerate(wanted):
        if index not in pairs and (namesakes := [at for at in spare if _is_same_tool(call, got[at])]):
            pairs[index] = namesakes[0]
            spare.remove(namesakes[0])
    return pairs


def _is_same_tool(one: _Call, other: _Call) -> bool:
    return bool(one["name"] == other["name"])


def _as_object(call: Call) -> _Call:
    arguments = call.parsed_arguments()
    return {"name": call.name, "arguments": call.arguments if arguments is None else arguments}
