"""The remedy for optional properties: required, with null for absence."""

from typing import Any

from schemalab.doctor.fix.draft import REQUIRING, Draft, Edit, Node, Outcome, remedy
from schemalab.doctor.keywords import UNIONS, listed_values, members_of, properties_of
from schemalab.schema.vocabulary import CONSTRAINTS, SPEAKS_OF
from schemalab.schema.walk import declared_types


@remedy(REQUIRING)
def require_nullable(edit: Edit) -> Outcome | None:
    node, name = edit.node, edit.name
    fields = properties_of(node)
    if name not in fields or not isinstance(node.setdefault("required", []), list):
        return None
    node["required"].append(name)
    if _accepts_null(edit.draft, fields[name], set()):
        return Outcome(f"Made `{name}` required; it could be null already.", "narrows")
    fields[name] = _nullable(node, fields[name])
    node.shape.absent.add(name)
    return Outcome(f"Made `{name}` required and nullable: null stands for leaving it out.", "reshapes")


def _accepts_null(draft: Draft, schema: Any, seen: set[int]) -> bool:
    """`seen` holds the definitions already tried, which ends cycles and fans."""
    if not isinstance(schema, dict):
        return schema is True
    types, values = declared_types(schema), listed_values(schema)
    if (types and "null" not in types) or (values is not None and None not in values):
        return False
    if "$ref" in schema:
        found = draft.target(schema)
        if not found or id(found[1]) in seen or len(seen) > 64:
            return False
        seen.add(id(found[1]))
        if not _accepts_null(draft, found[1], seen):
            return False
    unions = (members_of(schema, keyword) for keyword in UNIONS if keyword in schema)
    parts = ([member] for member in members_of(schema, "allOf"))
    return all(any(_accepts_null(draft, member, seen) for member in members) for members in (*unions, *parts))


def _nullable(holder: Node, field: Any) -> Node:
    null = holder.kin({"type": "null"})
    if not isinstance(field, Node):
        return null
    general = {key for key in field if key in CONSTRAINTS and key not in SPEAKS_OF}
    if general == {"anyOf"} and isinstance(field["anyOf"], list):
        field["anyOf"] = [*field["anyOf"], null]
    elif general <= {"type", "enum"} and (types := declared_types(field)):
        field["type"] = list(dict.fromkeys([*types, "null"]))
        if isinstance(field.get("enum"), list) and None not in field["enum"]:
            field["enum"] = [*field["enum"], None]
    else:
        inner = field.split_off(("title", "description"))
        field["anyOf"] = [inner, null]
    return field
