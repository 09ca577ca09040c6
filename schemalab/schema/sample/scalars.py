"""Values with no parts, where the hints have none to offer."""

import re
from collections.abc import Iterator
from random import Random
from typing import Any

from schemalab.schema.sample import patterns
from schemalab.schema.sample.guidance import Field, Spend
from schemalab.schema.sample.numbers import numbers
from schemalab.schema.sample.shape import Shape

MAX_STRING = 20_000


def made_up(
    shape: Shape, field: Field, kind: str, rng: Random, spend: Spend, *, examples: bool = False, vary: bool = False
) -> Any:
    """A value of the type `kind`; the first candidate where none fits. With `vary`, repeats are unlikely."""
    first: list[Any] = []
    for candidate in _candidates(shape, field, kind, rng, spend, examples, vary):
        if shape.admits(candidate):
            return candidate
        first = first or [candidate]
    return first[0] if first else None


def _candidates(
    shape: Shape, field: Field, kind: str, rng: Random, spend: Spend, examples: bool, vary: bool
) -> Iterator[Any]:
    if examples:
        offered = [value for values in shape.every("examples", list) for value in values] + shape.every("default")
        if kind == "string":
            offered += field.examples
        yield from (value for value in offered[:10] if isinstance(value, str | int | float) and value != "")
    if kind == "string":
        yield from _strings(shape, field, rng, spend, vary)
    elif kind == "boolean":
        yield from rng.sample([True, False], 2)
    elif kind in ("number", "integer"):
        low, high = field.usual_range
        yield from numbers(shape, (low, high + 5000 * vary), rng)


def _strings(shape: Shape, field: Field, rng: Random, spend: Spend, vary: bool) -> Iterator[str]:
    low, high = shape.size_range("Length")
    text = field.text(rng)
    if vary and not field.format:
        text += f" {rng.randint(2, 9999)}"
    yield text
    wanted = shape.every("pattern", str)
    if wanted:
        yield from (text.lower(), text.upper(), text.replace(" ", ""), re.sub(r"\W+", "_", text.lower()))
        for model in (text, "", "Aa1!bcd2", ""):
            spelt = patterns.spell(wanted, low, high, model, rng)
            if spelt is not None:
                is_affordable = spend(10 + len(spelt) // 2)
                yield spelt
            else:
                is_affordable = spend((min(low, patterns.MAX_LENGTH) + patterns.MAX_OVERRUN) // 2)
            if not is_affordable:
                break
        return
    yield from (field.text(rng) for _ in range(4))
    if field.format:
        yield "a" * min(max(low - len(text), 0), MAX_STRING) + text
        yield text + "a" * min(max(low - len(text), 0), MAX_STRING)
    filler = f" {field.padding(text, rng)}"
    text = (text + filler * -(-(min(low, MAX_STRING) - len(text)) // len(filler)))[: max(high, 0)]
    yield text.rpartition(" ")[0] if len(text) == high and " " in text else text
    yield text
