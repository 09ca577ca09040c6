"""Lenient reading of what a model wrote. It serves to name a cause, and never to pass an answer."""

import json
import re
from typing import Any

from schemalab.schema.validation import Problem, SchemaError, Validator

_DECODER = json.JSONDecoder(strict=False)
_FENCE = re.compile(r"\A```[\w-]*|```\Z")
_OPENING = re.compile(r'\{\s*["}]|\[\s*[{"]')
_MOST_TRIES = 100


def decoded(text: str) -> Any:
    """The JSON that the text is, in a fence or not, or else None."""
    try:
        return _DECODER.decode(_FENCE.sub("", text.strip()))
    except (ValueError, RecursionError):
        return None


def values_in(text: str, *, adjoining: bool = False) -> list[Any]:
    """The objects and arrays that stand in a text; if `adjoining`, only those that follow each other from its start."""
    values, position = [], 0
    for _ in range(_MOST_TRIES):
        opening = _OPENING.search(text, position)
        if not opening or (adjoining and text[position : opening.start()].strip()):
            break
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
            values.append(value)
        except (ValueError, RecursionError):
            if adjoining:
                break
            position = opening.start() + 1
    return values


def problems_of(schema: Any, value: Any) -> list[Problem]:
    try:
        return Validator(schema).problems(value)
    except SchemaError:
        return []


def fits(schema: Any, value: Any) -> bool:
    return not problems_of(schema, value)
