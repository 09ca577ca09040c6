"""What is left of a schema that a server reads into Go structs and writes out again."""

from decimal import Decimal
from typing import Any

from schemalab.doctor.facts import Rewrite
from schemalab.schema.refs import References
from schemalab.schema.walk import map_children, walk

NESTED = ("properties", "anyOf")  # hold structs in turn; what any other field holds is kept whole
_BLANK_ROOT = {"type": "", "properties": None}  # written even where the schema has none
_OMITTED_WHEN_EMPTY = ("type", "description", "enum", "required", "anyOf")
_LARGEST_EXACT, _LARGEST_IN_DIGITS = 2**53, 10**21  # of a float64, and of how Go writes one


def field_for(keyword: str, rewrite: Rewrite, *, is_root: bool) -> str | None:
    """Go matches a key to a field in any letter case."""
    fields = rewrite.root_keywords if is_root else rewrite.keywords
    return keyword if keyword in fields else next((name for name in fields if name.lower() == keyword.lower()), None)


def through_structs(schema: dict[str, Any], rewrite: Rewrite) -> dict[str, Any]:
    """The keys stay in their written order, so that a diff shows the losses alone."""
    kept: dict[str, Any] = _struct(schema, rewrite, is_root=True)
    return kept | {name: blank for name, blank in _BLANK_ROOT.items() if name not in kept}


def as_valid_schema(received: dict[str, Any]) -> Any:
    """Without the blanks and the dangling references, which ask for nothing and which no validator would take."""
    references = References(received)
    dangling = {
        id(node)
        for place, node in walk(received)
        if isinstance(node, dict) and "$ref" in node and references.resolve(node["$ref"], place) is None
    }

    def valid(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        idle = [name for name, blank in _BLANK_ROOT.items() if node.get(name) == blank]
        idle += ["$ref"] if id(node) in dangling else []
        return map_children({key: value for key, value in node.items() if key not in idle}, valid)

    return valid(received)


def _struct(node: Any, rewrite: Rewrite, *, is_root: bool = False) -> Any:
    if not isinstance(node, dict):
        return {} if node is None else node  # any other is refused, which a rule reports
    kept = {}
    for keyword, value in node.items():
        name = field_for(keyword, rewrite, is_root=is_root)
        if name == "type" and value != []:
            kept[name] = (value[0] if isinstance(value, list) and len(value) == 1 else value) or ""
        elif name and value is not None and not (name in _OMITTED_WHEN_EMPTY and value in ("", [])):
            kept[name] = _nested(value, rewrite) if name in NESTED else _as_floats(value)
    return kept


def _nested(members: Any, rewrite: Rewrite) -> Any:
    if isinstance(members, dict):
        return {name: _struct(member, rewrite) for name, member in members.items()}
    return [_struct(member, rewrite) for member in members] if isinstance(members, list) else members


def _as_floats(value: Any) -> Any:
    """Every number passes through a float64, which rounds a bound such as 2**63 - 1."""
    if isinstance(value, dict):
        return {key: _as_floats(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_as_floats(member) for member in value]
    is_rounded = isinstance(value, int | float) and _LARGEST_EXACT < abs(value) < _LARGEST_IN_DIGITS
    return int(Decimal(repr(float(value)))) if is_rounded else value
