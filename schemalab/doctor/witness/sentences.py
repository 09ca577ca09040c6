"""A witness in words."""

from contextlib import suppress
from typing import Any

from schemalab.text import pointer
from schemalab.text.jsontext import excerpt

_ASKED_FOR = {
    "const": "exactly {}",
    "enum": "one of {}",
    "multipleOf": "a multiple of {}",
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "minLength": "a length of at least {}",
    "maxLength": "a length of at most {}",
    "pattern": "text that matches {}",
    "format": "the format {}",
    "uniqueItems": "items that all differ",
    "minItems": "a list of at least {}",
    "maxItems": "a list of at most {}",
    "contains": "an item that matches {}",
    "minContains": "{} or more items that match `contains`",
    "maxContains": "{} or fewer items that match `contains`",
    "minProperties": "a property count of at least {}",
    "maxProperties": "a property count of at most {}",
    "propertyNames": "property names that match {}",
    "dependentRequired": "properties that come together: {}",
    "not": "anything but {}",
    "oneOf": "a match with exactly one of the `oneOf` branches",
    "anyOf": "a match with one of the `anyOf` branches",
}
_CLOSED = dict.fromkeys(("additionalProperties", "unevaluatedProperties"), "no other properties")
_CLOSED |= dict.fromkeys(("items", "additionalItems", "unevaluatedItems"), "no further items")
_TYPES = {"integer": "an integer", "object": "an object", "array": "an array", "null": "null"}
_WIDTH = 200


def sentence(answer: Any, where: str, keyword: str, node: dict[str, Any], *, dangles: bool) -> str:
    """`node[keyword]` is what the part of the answer at `where` breaks."""
    sent = excerpt(answer, _WIDTH)
    located = f" at {where}" if where and not _is_one_path(answer) else ""
    if where and sent.endswith("…"):  # the cut may hide the part that matters
        with suppress(LookupError):
            sent, located = f"{excerpt(pointer.lookup(answer, where), _WIDTH)} at {where}", ""
    if dangles:
        cause = f"{excerpt(node[keyword])} names nothing, so no value{located} can satisfy it"
    else:
        cause = f"you asked for {_asked_for(keyword, node, answer, where)}{located}"
    return f"The model may send {sent}; {cause}."


def _asked_for(keyword: str, node: dict[str, Any], answer: Any, where: str) -> str:
    rule = node[keyword]
    if rule is False and keyword in _CLOSED:
        return _CLOSED[keyword]
    if keyword == "type":
        return " or ".join(_TYPES.get(name, f"a {name}") for name in ([rule] if isinstance(rule, str) else rule))
    if keyword == "required":
        present = pointer.lookup(answer, where)
        return "the property " + excerpt(next((name for name in rule if name not in present), rule))
    if keyword.startswith("exclusive") and rule is True:  # draft 4
        rule = node.get(keyword.removeprefix("exclusive").lower())
    return _ASKED_FOR.get(keyword, f"a match with `{keyword}`: {{}}").format(excerpt(rule, 60))


def _is_one_path(value: Any) -> bool:
    while isinstance(value, dict) and len(value) == 1:
        (value,) = value.values()
    return not isinstance(value, dict) or not value
