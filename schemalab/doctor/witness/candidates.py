"""Values that might break one keyword of one subschema."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice
from typing import Any

from schemalab.schema.sample import ANY
from schemalab.schema.sample.breach import ONE_OF_EACH, breaches, put, spots
from schemalab.schema.sample.shape import Node, Shape

Draw = Callable[[Shape, Any, bool], Any]  # shape, wanted, small -> a value

_DEPENDENCIES = ("dependentRequired", "dependentSchemas", "dependencies")
_ON_ARRAYS = {"uniqueItems", "items", "prefixItems", "additionalItems", "unevaluatedItems", "maxItems", "maxContains"}
_ON_OBJECTS = {"additionalProperties", "unevaluatedProperties", "patternProperties", "propertyNames", "maxProperties"}
_HOLDS_RULES = {"$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "properties", "items", "prefixItems", "contains"}
_HOLDS_RULES |= {"if", "then", "else", "additionalProperties", "patternProperties", *_DEPENDENCIES}


def starting_point(keyword: str) -> Any:
    """What must stand at a place for the keyword to apply there."""
    return [ANY] if keyword in _ON_ARRAYS else {} if keyword in _ON_OBJECTS else ANY


def candidates(blank: Shape, place: str, node: dict[str, Any], keyword: str, value: Any, draw: Draw) -> Iterator[Any]:
    """`value` obeys the subschema `node`. The closest to it come first."""
    shape = blank.below([(place, node)])
    yield from breaches(keyword, node, value)
    for drawn in _provocations(blank, place, node, keyword, draw):
        for whole in [drawn, value | drawn] if isinstance(value, dict) and isinstance(drawn, dict) else [drawn]:
            yield whole
            yield from islice(_spoilt(shape, whole), 25 * (keyword not in ("not", "oneOf")))
    if keyword in _HOLDS_RULES:
        yield from islice(_spoilt(shape, value), 40)
        yield from islice(_spoilt(shape, draw(shape, ANY, False)), 120)
    for other in ONE_OF_EACH:  # the keyword may apply to a type that `value` is not of
        yield other
        yield from islice(breaches(keyword, node, other), 4)


def _provocations(blank: Shape, place: str, node: dict[str, Any], keyword: str, draw: Draw) -> Iterator[Any]:
    """Values that set off a keyword which most values leave idle."""
    rule, here = node[keyword], f"{place}/{keyword}"

    def without(*keywords: str, also: list[Node]) -> Shape:
        return blank.below([(place, {key: node[key] for key in node if key not in keywords}), *also])

    if keyword == "not":
        yield draw(without("not", also=[(here, rule)]), ANY, True)
    elif keyword in ("if", "then", "else"):
        for also in ([(f"{place}/if", node.get("if"))], [(f"{place}/if", node.get("if")), (here, rule)], []):
            for small in (True, False):
                yield draw(without("if", also=also), ANY, small)
    elif keyword == "oneOf" and isinstance(rule, list):
        branches = [(f"{here}/{index}", branch) for index, branch in enumerate(rule[:30])]
        pairs = (without("oneOf", also=list(pair)) for pair in islice(combinations(branches, 2), 40))
        yield from (draw(pair, ANY, True) for pair in islice((pair for pair in pairs if pair.is_possible), 12))
    elif keyword in _DEPENDENCIES and isinstance(rule, dict):
        for name in list(rule)[:5]:
            yield draw(without(keyword, also=[]), {name: ANY}, True)
            yield draw(without(also=[]), {name: ANY}, False)
    elif keyword == "properties" and isinstance(rule, dict):
        yield from (draw(without(also=[]), {name: ANY}, True) for name in list(rule)[:3])


def _spoilt(shape: Shape, value: Any) -> Iterator[Any]:
    """The value with one part changed against one keyword: a first try at each keyword, then a second."""
    tries = [
        (place, breaches(keyword, node, inner))
        for place, inner, around in spots(shape, value, limit=40)
        for _, node in around.parts[:20]
        for keyword in sorted(node, key=lambda keyword: keyword == "type")
    ]
    tries.sort(key=lambda entry: entry[0].count("/") > 1)
    for _ in range(6):
        for place, changes in tries:
            yield from (put(value, place, changed) for changed in islice(changes, 1))
