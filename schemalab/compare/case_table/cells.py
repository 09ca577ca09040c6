"""A cell's text -> the value that the schema wants there: `007` stays text, and `36` becomes a number."""

import contextlib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from schemalab.compare.case_table.shape import Shape
from schemalab.compare.expectations.spelling import matcher_of
from schemalab.errors import SchemaLabError
from schemalab.text import document, jsontext
from schemalab.text.document import DocumentError

# Spreadsheets write the first two in their own language.
_TRUE = {"true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "yes", "y", "1"}
_FALSE = {"false", "falsch", "faux", "falso", "onwaar", "no", "n", "0"}
_NULL = {"null", "none"}
_LONGEST_NUMBER = 400
_NUMBERS = {  # by decimal mark
    mark: re.compile(
        rf"[+-]?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}\s'’][0-9]{{3}})+|(?=[{mark}]))"
        rf"(?:[{mark}][0-9]+)?(?:[eE][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_NOUNS = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": 'a JSON list, such as ["a", "b"]',
    "object": 'a JSON object, such as {"age": 36}',
    "null": "null",
}


def _readings(text: str) -> dict[str, int | float]:
    """By decimal mark. `1,234` has two."""
    text, found = text.replace("−", "-"), {}
    for mark, pattern in _NUMBERS.items():
        if len(text) < _LONGEST_NUMBER and pattern.fullmatch(text):
            digits = re.sub(rf"[^0-9eE+\-{mark}]", "", text).replace(mark, ".")
            number = int(digits) if digits.lstrip("+-").isdecimal() else float(digits)
            if isinstance(number, int) or math.isfinite(number):
                found[mark] = number
    return found


def decimal_mark(numbers: Iterable[str], separator: str) -> str:
    """The one that a table's unmistakable numbers use, or "" if that cannot be told."""
    marks = {next(iter(found)) for text in numbers if len(found := _readings(text)) == 1}
    if len(marks) == 1:
        return marks.pop()
    return "." if not marks and separator != ";" else ""


@dataclass(frozen=True)
class CellReader:
    mark: str  # the table's decimal mark

    def value(self, text: str, shape: Shape) -> Any:
        """Raises SchemaLabError. A JSON object may stand in any cell, since that is how a way to match is written."""
        types, word = shape.types, text.casefold()
        if not types:
            return _untyped(text)
        if word == "null" and "null" in types:
            return None
        if types & {"integer", "number"} and (readings := _readings(text)):
            is_code = "string" in types and re.match(r"[0+][0-9]", text)
            if not is_code:
                return self._number(text, readings, whole="number" not in types)
        if "boolean" in types and word in _TRUE | _FALSE and ("string" not in types or word in ("true", "false")):
            return word in _TRUE
        if text[0] == "{" or (text[0] == "[" and "array" in types) or text.startswith("```"):
            if "string" not in types:
                return self.typed(read_json(text), shape)
            with contextlib.suppress(SchemaLabError):
                if matcher_of(value := read_json(text)) or types & {"object", "array"}:
                    return value
        if "string" in types:
            return _date(text) if shape.is_date else text
        if word in _NULL and "null" in types:
            return None
        wanted = " or ".join(noun for name, noun in _NOUNS.items() if name in types)
        raise SchemaLabError(f"{jsontext.excerpt(text)} is not {wanted or 'of the type that the schema asks for'}")

    def typed(self, value: Any, shape: Shape) -> Any:
        """JSON brings its own types, unless it holds text where the schema wants none."""
        if isinstance(value, dict) and not matcher_of(value):
            return {key: self.typed(member, shape.at((key,))) for key, member in value.items()}
        if isinstance(value, list):
            return [self.typed(item, shape.at((index,))) for index, item in enumerate(value)]
        is_misplaced = isinstance(value, str) and value.strip() and shape.types and "string" not in shape.types
        return self.value(value.strip(), shape) if is_misplaced else value

    def _number(self, text: str, readings: dict[str, int | float], *, whole: bool) -> int | float:
        if whole:
            readings = {mark: int(number) for mark, number in readings.items() if number == int(number)}
        if not readings:
            raise SchemaLabError(f"{text} is not a whole number")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if not self.mark:
            choices = " or ".join(str(number) for number in readings.values())
            raise SchemaLabError(f"{text} may mean {choices}; leave out a thousands mark, or add a 0 to decimals")
        return readings[self.mark]


def read_json(text: str) -> Any:
    """JSON, or the YAML on one line that a suite would hold, such as {$contains: Ada}."""
    try:
        return document.parse(text).value
    except DocumentError as error:
        if re.match(r"\s*[{\[]\s*\{?[\w$]", text):
            with contextlib.suppress(DocumentError):
                return document.parse(f"--- {text}").value
        raise SchemaLabError(f"its JSON cannot be read: {error.cause}") from None


def _untyped(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return jsontext.parse_strict(text.lower() if text in ("TRUE", "FALSE", "True", "False") else text)
    return text


def _date(text: str) -> str:
    """Spreadsheets rewrite dates, and no valid answer could equal what they make of one."""
    readings = set()
    for spelling in _DATES:
        with contextlib.suppress(ValueError):
            readings.add(datetime.strptime(re.sub(r"[ T]0?0:00(:00)?$", "", text), spelling).date().isoformat())
    if len(readings) == 1:
        return readings.pop()
    fault = f"may mean {' or '.join(sorted(readings))}" if readings else "is not a date"
    raise SchemaLabError(f"{jsontext.excerpt(text)} {fault}; write dates like 2024-12-31")
