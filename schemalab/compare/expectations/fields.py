"""Holds a JSON value to the fields that a case expects."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from schemalab.compare.expectations.mismatch import MISSING, Mismatch, Path
from schemalab.compare.expectations.pairing import pair_in_any_order, pair_in_order
from schemalab.compare.expectations.spelling import as_written, field_of, is_number, listed, matcher_of, near_range
from schemalab.schema.compiled import BACKTRACKS
from schemalab.schema.validation import Validator
from schemalab.schema.worktime import TooCostlyError


def field_mismatches(expected: Any, got: Any, path: Path = ()) -> Iterator[Mismatch]:
    """Only the fields that are named count, at any depth. A list must have the same length and order."""
    if matcher := matcher_of(expected):
        if not _meets(matcher, expected, got):
            yield Mismatch(path, expected, got)
    elif isinstance(expected, dict) and isinstance(got, dict):
        for key, member in expected.items():
            yield from field_mismatches(member, got.get(field_of(key), MISSING), (*path, field_of(key)))
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        for index, item in enumerate(expected):
            yield from field_mismatches(item, got[index], (*path, index))
    elif not is_same(expected, got):
        yield Mismatch(path, expected, got)


def fields_in(expected: Any, path: Path = ()) -> Iterator[Path]:
    """The places that an expectation checks. A list of plain values is one place."""
    if isinstance(expected, dict) and expected and not matcher_of(expected):
        for key, member in expected.items():
            yield from fields_in(member, (*path, field_of(key)))
    elif isinstance(expected, list) and any(isinstance(item, dict) and not matcher_of(item) for item in expected):
        for index, item in enumerate(expected):
            yield from fields_in(item, (*path, index))
    else:
        yield path


def fits(expected: Any, got: Any) -> bool:
    return next(field_mismatches(expected, got), None) is None


def is_same(one: Any, other: Any) -> bool:
    """As JSON sees it: 36.0 is 36, but true is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(is_same(member, other[key]) for key, member in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def _meets(matcher: str, expected: dict[str, Any], got: Any) -> bool:
    operand = expected[matcher]
    match matcher, got:
        case "$absent", _:
            return bool(operand) == (got is MISSING)
        case "$equals", _:
            return is_same(operand, got)
        case "$near", _:
            least, most = near_range(expected)
            return is_number(got) and least <= as_written(got) <= most
        case "$pattern", str():
            return _matches(operand, got)
        case "$contains", str():
            parts = (str(part) if is_number(part) else part for part in listed(operand))  # YAML's unquoted 2024
            return all(isinstance(part, str) and part in got for part in parts)
        case "$contains", list():
            return len(pair_in_any_order(listed(operand), got, fits)) == len(listed(operand))
        case "$any_order", list():
            return len(operand) == len(got) == len(pair_in_any_order(operand, got, fits))
        case "$in_order", list():
            return len(pair_in_order(operand, got, fits)) == len(operand)
    return False


def _matches(pattern: str, text: str) -> bool:
    """Raises TooCostlyError where the pattern gives up, which says nothing against the answer."""
    problems = _pattern(pattern).problems(text)
    if any(problem.message == BACKTRACKS for problem in problems):
        raise TooCostlyError
    return not problems


@lru_cache(maxsize=256)
def _pattern(pattern: str) -> Validator:
    """The validator's dialect, and its bounds on backtracking."""
    return Validator({"pattern": pattern})
