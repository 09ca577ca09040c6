"""How many items an array gets, and what each is about."""

from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING, Any

from schemalab.schema.sample import lists
from schemalab.schema.sample.clues import Clues
from schemalab.schema.sample.shape import Node, Shape
from schemalab.schema.sample.spot import ANY, NUMERIC, Spot, described, fields_of
from schemalab.text import jsontext

if TYPE_CHECKING:
    from schemalab.schema.sample.build import Run


def build_array(run: "Run", shape: Shape, spot: Spot, rng: Random) -> list[Any]:
    low, high = shape.size_range("Items")
    contained: list[Node] = [(f"{at}/contains", node["contains"]) for at, node in shape.parts if "contains" in node]
    matching = max(shape.every("minContains", int), default=1) if contained else 0
    wanted = spot.wanted if isinstance(spot.wanted, list) else None
    entries: list[Clues] = []
    if wanted is None and spot.failures < 4 and not shape.tuple_length:
        wanted, entries = _listed(run, shape.item(0), spot)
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
        clues = entries[index] if index < len(entries) else Clues.of() if entries else spot.clues
        given = wanted[index] if wanted and index < len(wanted) else ANY
        inner = replace(spot, place=f"{spot.place}/{index}", clues=clues, wanted=given)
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


def _listed(run: "Run", item: Shape, spot: Spot) -> tuple[list[Any] | None, list[Clues]]:
    """The items of an array as values, or else as clues for each."""
    clues, about = spot.clues, described(spot.field, item)
    if not clues.text and not clues.records:
        return None, []
    recorded = next((value for value in clues.recorded(about) if isinstance(value, list)), None)
    options = [item.choosing(option) for option in item.unions[0][:8]] if item.unions else [item]
    if any(option.hinted_type == "object" for option in options):
        if recorded is not None:
            return None if recorded else [], [clues.within(r) for r in recorded[:50] if isinstance(r, dict)]
        fields = list({pair[0].name: pair for option in options for pair in fields_of(option, about.name)}.values())
        return None, [] if spot.recursion else lists.entries(clues, fields, run.used, lone=True)
    if recorded is not None:
        return recorded[:50], []
    if item.choices:
        return list({str(choice): choice for choice in clues.pick(about, item.choices, run.used)}.values()) or None, []
    return None, lists.entries(
        clues, [(replace(about, owner=about.name), item.hinted_type in NUMERIC)], run.used, lone=True
    )
