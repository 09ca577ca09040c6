"""How an expectation is written. A key that starts with one `$` is a matcher; a field's own `$` is doubled."""

import difflib
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from schemalab.errors import SchemaLabError
from schemalab.schema.validation import is_pattern
from schemalab.text import jsontext, pointer

MATCHERS = ("$near", "$pattern", "$contains", "$any_order", "$in_order", "$equals", "$absent")
LIST_MATCHERS = ("$contains", "$any_order", "$in_order")

_PERCENTAGE = re.compile(r"\d{1,20}(?:\.\d{1,20})? ?%")


class ExpectationError(SchemaLabError):
    """`pointer` leads to the mistake, from the value that was checked."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause)
        self.pointer = place


def matcher_of(expected: Any) -> str:
    """Empty for a plain value, and for an object of fields."""
    return next((name for name in MATCHERS if name in expected), "") if isinstance(expected, dict) else ""


def field_of(key: str) -> str:
    return key[1:] if key.startswith("$$") else key


def literally(value: Any) -> Any:
    """The expectation that an answer's own value meets."""
    if isinstance(value, dict):
        return {"$" * key.startswith("$") + key: literally(each) for key, each in value.items()}
    return list(map(literally, value)) if isinstance(value, list) else value


def listed(operand: Any) -> list[Any]:
    """`$contains` takes one item as well as several."""
    return operand if isinstance(operand, list) else [operand]


def placed_items(operand: Any, place: str) -> Iterator[tuple[str, Any]]:
    if isinstance(operand, list):
        yield from ((pointer.child(place, index), item) for index, item in enumerate(operand))
    else:
        yield place, operand


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_written(number: float) -> Fraction:
    """As floats, 1.1 is more than 0.1 from 1."""
    return Fraction(str(number))


def near_range(expected: dict[str, Any]) -> tuple[Fraction, Fraction]:
    """The least and the most that a `$near` accepts."""
    middle, within = as_written(expected["$near"]), expected["$within"]
    reach = abs(middle) * Fraction(within.rstrip(" %")) / 100 if isinstance(within, str) else as_written(within)
    return middle - reach, middle + reach


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to follow the news that `word` is unknown."""
    names = {name.lower(): name for name in known}
    if close := difflib.get_close_matches(word.lower()[:100], names, 1):
        return f"Did you mean `{names[close[0]]}`?"
    return f"Choose from {', '.join(list(names.values())[:20])}." if names else ""


def check_fields(expected: Any, place: str = "") -> None:
    """Raises ExpectationError for a matcher that is unknown or wrongly used."""
    if isinstance(expected, list):
        for at, item in placed_items(expected, place):
            check_fields(item, at)
    elif matcher := check_keys(expected, place):
        _check_operand(matcher, expected, pointer.child(place, matcher))
    elif isinstance(expected, dict):
        for key, member in expected.items():
            check_fields(member, pointer.child(place, key))


def check_keys(expected: Any, place: str) -> str:
    """The one matcher that an object holds, if any."""
    matcher = matcher_of(expected)
    for key in expected if isinstance(expected, dict) else ():
        at = pointer.child(place, key)
        if key == "$within" and matcher != "$near":
            raise ExpectationError("`$within` needs `$near`, as in {$near: 9.99, $within: 0.01}.", at)
        if key.startswith("$") and field_of(key) == key and key not in (*MATCHERS, "$within"):
            hint = suggestion(key, (*MATCHERS, "$within"))
            raise ExpectationError(f"`{key}` is no matcher. {hint} A field of that name is written `${key}`.", at)
        if matcher and key not in (matcher, "$within"):
            raise ExpectationError(f"`{matcher}` stands alone, so `{key}` cannot be beside it.", at)
    if matcher in ("$any_order", "$in_order") and not isinstance(expected[matcher], list):
        raise ExpectationError(f"`{matcher}` takes a list.", pointer.child(place, matcher))
    if matcher in ("$contains", "$in_order") and expected[matcher] in ("", []):
        raise ExpectationError(f"An empty `{matcher}` would pass every answer.", pointer.child(place, matcher))
    return matcher


def _check_operand(matcher: str, expected: dict[str, Any], place: str) -> None:
    operand = expected[matcher]
    if matcher in LIST_MATCHERS:
        check_fields(operand, place)
    elif matcher == "$near" and not (is_number(operand) and _is_tolerance(expected.get("$within"))):
        cause = "`$near` takes a number, with `$within` beside it: a distance such as 0.01, or a share such as 5%."
        raise ExpectationError(cause, place)
    elif matcher == "$pattern" and not (isinstance(operand, str) and is_pattern(operand)):
        raise ExpectationError(f"{jsontext.excerpt(operand)} is not a regular expression.", place)
    elif matcher == "$absent" and not isinstance(operand, bool):
        raise ExpectationError("`$absent` takes true or false.", place)


def _is_tolerance(within: Any) -> bool:
    return bool(_PERCENTAGE.fullmatch(within)) if isinstance(within, str) else is_number(within) and within >= 0
