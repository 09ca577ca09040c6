"""Values with no parts, where the prompt has none to offer."""

import re
from collections.abc import Iterator
from random import Random
from typing import Any

from schemalab.schema.sample import patterns
from schemalab.schema.sample.meanings import Field, invent
from schemalab.schema.sample.numbers import numbers
from schemalab.schema.sample.shape import Shape

MAX_STRING = 20_000

_EXAMPLE = re.compile(r"(?:e\.g\.|for example|such as|example:),? *(?:[\"'`]([^\"'`]{1,60})[\"'`]|([\w/.:+-]{1,40}\w))")


def made_up(shape: Shape, field: Field, kind: str, rng: Random, *, examples: bool = False, vary: bool = False) -> Any:
    """A value of the type `kind`; the first candidate where none fits. With `vary`, repeats are unlikely."""
    first: list[Any] = []
    for candidate in _candidates(shape, field, kind, rng, examples, vary):
        if shape.admits(candidate):
            return candidate
        first = first or [candidate]
    return first[0] if first else None


def _candidates(shape: Shape, field: Field, kind: str, rng: Random, examples: bool, vary: bool) -> Iterator[Any]:
    if examples:
        offered = [value for values in shape.every("examples", list) for value in values] + shape.every("default")
        if kind == "string":
            offered += [quoted or bare for quoted, bare in _EXAMPLE.findall(field.description[:500])]
        yield from (value for value in offered[:10] if isinstance(value, str | int | float) and value != "")
    if kind == "string":
        yield from _strings(shape, field, rng, vary)
    elif kind == "boolean":
        yield from rng.sample([True, False], 2)
    elif kind in ("number", "integer"):
        low, high = field.usual_range
        yield from numbers(shape, (low, high + 5000 * vary), rng)


def _strings(shape: Shape, field: Field, rng: Random, vary: bool) -> Iterator[str]:
    low, high = shape.size_range("Length")
    text = invent(field.text_kind, rng)
    if vary and not field.format:
        text += f" {rng.randint(2, 9999)}"
    yield text
    wanted = shape.every("pattern", str)
    if wanted:
        yield from (text.lower(), text.upper(), text.replace(" ", ""), re.sub(r"\W+", "_", text.lower()))
        for model in (text, "", "Aa1!bcd2", "", "", ""):
            if (spelt := patterns.spell(wanted, low, high, model, rng)) is not None:
                yield spelt
        return
    yield from (invent(field.text_kind, rng) for _ in range(4))
    if field.format:
        yield "a" * min(max(low - len(text), 0), MAX_STRING) + text
        yield text + "a" * min(max(low - len(text), 0), MAX_STRING)
    filler = f" {invent('sentence', rng)}" if field.text_kind == "sentence" else f" {text}"
    text = (text + filler * -(-(min(low, MAX_STRING) - len(text)) // len(filler)))[: max(high, 0)]
    yield text.rpartition(" ")[0] if len(text) == high and " " in text else text
    yield text
