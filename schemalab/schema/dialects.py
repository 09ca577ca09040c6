"""The drafts of JSON Schema, and how to read a schema that mixes their keywords so that none is passed over."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from schemalab.schema.refs import References
from schemalab.schema.vocabulary import CONSTRAINTS
from schemalab.schema.walk import DEFINITIONS, walk

NEWEST = "2020-12"
DIALECTS = {
    "2020-12": "https://json-schema.org/draft/2020-12/schema",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-04": "http://json-schema.org/draft-04/schema#",
}
EXCLUSIVE_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}

_AFTER_2019 = {"prefixItems", "$dynamicRef"}
_AFTER_7 = _AFTER_2019 | {"dependentRequired", "dependentSchemas", "minContains", "maxContains", "$recursiveRef"}
_AFTER_7 |= {"unevaluatedItems", "unevaluatedProperties"}
# The constraints that a validator of each draft would pass over in silence.
_UNKNOWN_TO = {
    "2020-12": {"$recursiveRef"},
    "2019-09": _AFTER_2019,
    "draft-07": _AFTER_7,
    "draft-06": _AFTER_7 | {"if"},
    "draft-04": _AFTER_7 | {"if", "const", "contains", "propertyNames"},
}


@dataclass(frozen=True)
class Reading:
    """A schema as the validator of one draft gets it."""

    draft: str
    schema: Any
    old_names: dict[str, str] = field(default_factory=dict)  # by the pointer of each keyword that was renamed

    def as_written(self, place: str) -> str:
        return _renamed(place, self.old_names)


def declared_draft(schema: Any) -> str | None:
    dialect = schema.get("$schema") if isinstance(schema, dict) else None
    return next((draft for draft in DIALECTS if draft in dialect), None) if isinstance(dialect, str) else None


def readings(schema: Any) -> Iterator[Reading]:
    """Best first. `$schema` is left out of each, so that an unknown one is never looked up."""
    if not isinstance(schema, dict):
        yield Reading(NEWEST, schema)
        return
    declared, nodes = declared_draft(schema), subschemas(schema).values()
    drafts = {declared or NEWEST, *filter(None, map(declared_draft, nodes))}
    unknown = set().union(*(_UNKNOWN_TO[draft] for draft in drafts))
    is_mixed = not all(map(unknown.isdisjoint, nodes))
    if not is_mixed:
        yield Reading(declared or NEWEST, {key: value for key, value in schema.items() if key != "$schema"})
    if is_mixed or not declared:
        yield _modernised(schema)


def in_newest_draft(schema: Any) -> Any:
    """The same constraints, for a validator that knows only that draft."""
    return _modernised(schema).schema if isinstance(schema, dict) else schema


def subschemas(schema: Any) -> dict[str, dict[str, Any]]:
    """By pointer, all that are objects, including those that only a reference shows to be schemas."""
    references, pending = References(schema), [("", schema)]
    found: dict[str, dict[str, Any]] = {}
    for start, top in pending:
        for place, node in () if start in found else walk(top, start):
            if isinstance(node, dict):
                found[place] = node
                pending += filter(None, [references.resolve(node.get("$ref"), place)])
    return found


def modernise_bounds(node: dict[str, Any]) -> None:
    """Draft 4 has `exclusiveMinimum: true` beside `minimum`."""
    for exclusive, inclusive in EXCLUSIVE_BOUNDS.items():
        if node.get(exclusive) is True and type(node.get(inclusive)) in (int, float):
            node[exclusive] = node.pop(inclusive)
        elif node.get(exclusive) is False:
            del node[exclusive]


def _modernised(written: dict[str, Any]) -> Reading:
    """In the newest draft. Every reference becomes a pointer from the root, so the old identifiers can go."""
    schema, references = deepcopy(written), References(written)
    nodes = subschemas(schema)
    new_names = {f"{place}/{old}": new for place, node in nodes.items() for old, new in _new_keywords(node).items()}
    is_ref_alone = (declared_draft(written) or "").startswith("draft")  # up to draft 7, its siblings have no effect
    for place, node in nodes.items():
        if target := references.resolve(node.get("$ref"), place):
            node["$ref"] = "#" + quote(_renamed(target[0], new_names), safe="/$")
        idle = node.keys() - {"$ref", *DEFINITIONS} if is_ref_alone and "$ref" in node else set()
        for keyword in node.keys() & {"$schema", "$id", "$recursiveAnchor"} | (idle & CONSTRAINTS):
            del node[keyword]
        modernise_bounds(node)
        node.update({new: node.pop(old) for old, new in _new_keywords(node).items()})
        if node.get("prefixItems") == []:
            del node["prefixItems"]
    return Reading(NEWEST, schema, {_renamed(place, new_names): place.rpartition("/")[2] for place in new_names})


def _new_keywords(node: dict[str, Any]) -> dict[str, str]:
    names = {"$recursiveRef": "$dynamicRef"}
    if isinstance(node.get("items"), list) and "prefixItems" not in node:
        names |= {"items": "prefixItems", "additionalItems": "items"}
    return {old: new for old, new in names.items() if old in node}


def _renamed(place: str, names: dict[str, str]) -> str:
    """The pointer, with each step that `names` has a name for replaced."""
    before = after = ""
    for step in place.split("/")[1:]:
        before += f"/{step}"
        after += f"/{names.get(before, step)}"
    return after
