"""How many items an array gets, and what each is about."""

from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING, Any

from schemalab.schema.sample.guidance import Hints
from schemalab.schema.sample.shape import Node, Shape
from schemalab.schema.sample.spot import ANY, Spot
from schemalab.text import jsontext

if TYPE_CHECKING:
    from schemalab.schema.sample.build import Run


def build_array(run: "Run", shape: Shape, spot: Spot, rng: Random) -> list[Any]:
    low, high = shape.size_range("Items")
    contained: list[Node] = [(f"{at}/contains", node["contains"]) for at, node in shape.parts if "contains" in node]
    matching = max(shape.every("minContains", int), default=1) if contained else 0
    wanted = spot.wanted if isinstance(spot.wanted, list) else None
    entries: list[Hints] = []
    if wanted is None and spot.failures < 4 and not shape.tuple_length:
        wanted, entries = spot.hints.listed(spot.field, shape.item(0), is_recursive=spot.recursion > 0)
    usual = 0 if run.is_lean(spot) else rng.randint(2, 3) if len(spot.trail) < 3 else rng.randint(1, 2)
    size = len(wanted) if wanted is not None else len(entries) or shape.tuple_length or usual
    unique = True in shape.every("uniqueItems")
    items: dict[object, Any] = {}
    for index in range(min(max(size, low, matching), high)):
        item = shape.item(index)
        if run.is_spent or not item.is_possible:
            break
        if max(size, low, matching) - matching <= index:
            item = item.plus(contained)
        hints = entries[index] if index < len(entries) else Hints() if entries else spot.hints
        given = wanted[index] if wanted and index < len(wanted) else ANY
        inner = replace(spot, place=f"{spot.place}/{index}", hints=hints, wanted=given)
        value = run.value(item, inner)
        for repeats in range(1, 30 if unique else 3 * (given is ANY and not entries)):
            if jsontext.compact(value) not in items:
                break
            value = run.value(item, replace(inner, wanted=ANY, repeats=repeats))
        if (key := jsontext.compact(value)) not in items:
            items[key] = value
        elif index < low or (not unique and (given is not ANY or entries)):
            items[index] = value
    return list(items.values())
