"""Remedies for values whose type is not given."""

from typing import Any

from schemalab.doctor.fix.draft import TYPING, Draft, Edit, Meaning, Node, Outcome, Shape, remedy
from schemalab.doctor.fix.prose import add_sentence, move_to_description
from schemalab.doctor.keywords import constrains, listed_values, type_of
from schemalab.schema.vocabulary import CONSTRAINTS, SPEAKS_OF
from schemalab.schema.walk import declared_types

LOOSER: tuple[str, Meaning] = ("Some of its rules cannot be enforced in the new shape.", "widens")
_ANY_TEXT: tuple[str, Meaning] = ("Nothing enforces that the string holds JSON of the right type.", "widens")


@remedy(TYPING)
def infer_type(edit: Edit) -> Outcome | None:
    node = edit.node
    values = listed_values(node)
    types = implied_types(values) if values else list(dict.fromkeys(SPEAKS_OF[key] for key in node if key in SPEAKS_OF))
    if "type" in node or not types:
        return None
    node.become({"type": types[0] if len(types) == 1 else types, **node})
    return Outcome(f"Added the type that its keywords imply: {' or '.join(types)}.", "keeps" if values else "narrows")


@remedy(TYPING)
def add_type(edit: Edit) -> Outcome | None:
    if "type" in edit.node:
        return None
    return json_string(edit) if _lists_containers(edit.node) else infer_type(edit) or json_string(edit)


@remedy(TYPING)
def add_items(edit: Edit) -> Outcome | None:
    if "items" in edit.node or "array" not in declared_types(edit.node):
        return None
    if edit.draft.situation.strict and _lists_containers(edit.node):
        return json_string(edit)
    edit.node["items"] = edit.node.kin()
    return Outcome("Added `items`, for values of any type.", "keeps")


@remedy(TYPING)
def add_encoded_items(edit: Edit) -> Outcome | None:
    if "items" in edit.node or "array" not in declared_types(edit.node):
        return None
    edit.node["items"] = edit.node.kin()
    _encode(edit.draft, edit.node["items"])
    return Outcome("Added `items`: each is a JSON-encoded string.", "reshapes")


@remedy(TYPING)
def json_string(edit: Edit) -> Outcome | None:
    if edit.node.shape.form:
        return None
    lost_rules = _encode(edit.draft, edit.node)
    types = edit.node.shape.encodes
    lost_type = bool(types) and "string" not in types  # text that does not decode is mapped back as a string
    loss = LOOSER if lost_rules else _ANY_TEXT if lost_type else None
    return Outcome("Carried the value as a JSON-encoded string.", "reshapes", loss)


def implied_types(values: list[Any]) -> list[str]:
    types = list(dict.fromkeys(map(type_of, values)))
    return [name for name in types if name != "integer" or "number" not in types]


def _lists_containers(node: Node) -> bool:
    return any(isinstance(value, dict | list) for value in listed_values(node) or ())


def _encode(draft: Draft, node: Node) -> bool:
    """Gives whether a constraint had to become a sentence."""
    mattered = False
    types = declared_types(node)
    inner = tuple(name for name in types if name != "null")
    add_sentence(node, f"A JSON-encoded {' or '.join(inner) or 'value of any type'}, written as a string.")
    for keyword in [key for key in node if (key in CONSTRAINTS and key != "type") or key in ("default", "examples")]:
        if constrains(keyword, node) or keyword not in CONSTRAINTS:
            mattered |= move_to_description(draft, node, keyword)
    node.swap(
        [key for key in node if key in CONSTRAINTS], {"type": ["string", "null"] if "null" in types else "string"}
    )
    node.shape = Shape("json", inner)
    return mattered
