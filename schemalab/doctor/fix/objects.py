"""Remedies for open objects and maps."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from schemalab.doctor.fix.draft import (
    CLOSING,
    REQUIRING,
    TYPING,
    Draft,
    Edit,
    Meaning,
    Namer,
    Node,
    Outcome,
    Shape,
    remedy,
)
from schemalab.doctor.fix.prose import add_sentence, move_to_description
from schemalab.doctor.fix.spelling import modernise
from schemalab.doctor.fix.unions import split_types
from schemalab.doctor.fix.untyped import LOOSER, json_string
from schemalab.doctor.keywords import UNIONS, accepts_anything, applies, properties_of, required_of
from schemalab.schema.dialects import declared_draft
from schemalab.schema.validation import SchemaError, Validator
from schemalab.schema.vocabulary import CONSTRAINTS
from schemalab.schema.walk import children, declared_types

_CONDITIONAL = ("then", "else", "dependentSchemas", "dependencies")
_MAP_KEYWORDS = ("properties", "required", "additionalProperties", "patternProperties", "propertyNames")
_REPEATABLE: tuple[str, Meaning] = ("Nothing enforces that the keys are distinct.", "widens")
_SIZES = {"minProperties": "minItems", "maxProperties": "maxItems"}
_LOST_IN_PAIRS = CONSTRAINTS.union(("default", "examples")).difference(("type", *_MAP_KEYWORDS, *_SIZES))


@remedy(TYPING)
def declare_required(edit: Edit) -> Outcome | None:
    node = edit.node
    fields = properties_of(node)
    missing = [name for name in required_of(node) if name not in fields]
    if not missing or not isinstance(node.get("properties", {}), dict):
        return None
    if not applies("required", node):
        node["required"] = [name for name in required_of(node) if name in fields]
        return Outcome("Took undeclared names out of a `required` that does not apply to this type.", "keeps")
    patterned = _patterned_schemas(node)
    schemas = {
        name: next((sub for keys, sub in patterned if keys.accepts(name)), node.get("additionalProperties", True))
        for name in missing
    }
    copies = {name: edit.draft.copy(sub) if isinstance(sub, dict) else node.kin() for name, sub in schemas.items()}
    node["properties"] = fields | copies
    return Outcome(f"Declared the required {', '.join(missing)}.", "widens" if False in schemas.values() else "keeps")


@remedy(CLOSING)
def add_properties(edit: Edit) -> Outcome | None:
    node, before = edit.node, len(edit.node)
    if "object" not in declared_types(node) and "properties" not in node:
        return None
    node.setdefault("properties", {})
    if edit.draft.situation.strict and not node["properties"] and "required" not in node:
        if declared_draft(edit.draft.root) == "draft-04":  # which forbids an empty `required`
            modernise(edit.draft)
        node["required"] = []
    return Outcome("Spelt out that the object has no properties.", "keeps") if len(node) > before else None


@remedy(CLOSING)
def close_object(edit: Edit) -> Outcome | None:
    node, draft = edit.node, edit.draft
    if node.shape.form in ("json", "pairs") or (
        node.get("additionalProperties") is False and "patternProperties" not in node
    ):
        return None
    if not applies("properties", node):
        node.pop("patternProperties", None)
        node["additionalProperties"] = False
        return Outcome("Closed a schema whose `properties` do not apply to its type.", "keeps")
    _adopt_conditional_fields(draft, node)
    declare_required(edit)
    others = node.get("additionalProperties")
    is_map = bool(node.get("patternProperties")) or (isinstance(others, dict) and not accepts_anything(others))
    if properties_of(node):
        return _close_with_extras(draft, node) if is_map else _close(node)
    takes_no_arguments = edit.is_root and draft.situation.role == "tool" and others is None
    if not is_map and (others is False or takes_no_arguments):
        return _close(node)
    if len({*declared_types(node)} - {"null"}) > 1:
        return split_types(edit)
    return _to_pairs(draft, node) if is_map or "propertyNames" in node else json_string(edit)


@remedy(REQUIRING)
def rename_property(edit: Edit) -> Outcome | None:
    node, fields = edit.node, properties_of(edit.node)
    if edit.name not in fields:
        return None
    namer = Namer(fields)
    new = {old: namer.unused(re.sub(r"[^a-zA-Z0-9_.-]", "_", old)[:58] or "_") for old in edit.names}
    node["properties"] = {new.get(name, name): field for name, field in fields.items()}
    if required := required_of(node):
        node["required"] = [new.get(name, name) for name in required]
    node.shape.renamed.update((name, old) for old, name in new.items())
    return Outcome(f"Renamed {', '.join(f'`{old}` to `{name}`' for old, name in new.items())}.", "reshapes")


def _patterned_schemas(node: Node) -> list[tuple[Validator, Any]]:
    patterned = []
    for pattern, schema in patterns.items() if isinstance(patterns := node.get("patternProperties"), dict) else ():
        with suppress(SchemaError):
            patterned.append((Validator({"pattern": pattern}), schema))
    return patterned


def _adopt_conditional_fields(draft: Draft, node: Node) -> None:
    """Closing would shut out the fields that only a conditional branch declares."""
    pending = [sub for keyword, _, sub in children(node) if keyword in _CONDITIONAL]
    for branch in pending:
        pending += [sub for keyword, _, sub in children(branch) if keyword in (*_CONDITIONAL, "allOf", *UNIONS)]
        for name, field in properties_of(branch).items():
            if name not in properties_of(node) and isinstance(node.setdefault("properties", {}), dict):
                node["properties"][name] = draft.copy(field)


def _close(node: Node) -> Outcome:
    node.pop("patternProperties", None)
    node["additionalProperties"] = False
    return Outcome("Closed the object with `additionalProperties: false`.", "narrows")


def _close_with_extras(draft: Draft, node: Node) -> Outcome:
    is_patterned = any(keys.accepts(field) for keys, _ in _patterned_schemas(node) for field in node["properties"])
    name = Namer(node["properties"]).unused("additional_properties")
    extras = node.kin({"type": "array", "description": "Any further properties, as key-value pairs."})
    extras["items"], extras.shape = _pair_schema(draft, node), Shape("pairs")
    node["properties"][name] = extras
    node["required"] = [*required_of(node), name]
    node.shape = replace(node.shape, extras=name)
    _close(node)
    summary = f"Closed the object; undeclared keys travel as key-value pairs in `{name}`."
    return Outcome(summary, "reshapes", LOOSER if is_patterned or "anyOf" in extras["items"] else _REPEATABLE)


def _to_pairs(draft: Draft, node: Node) -> Outcome:
    pairs: dict[str, Any] = {
        "type": ["array", "null"] if "null" in declared_types(node) else "array",
        "items": _pair_schema(draft, node),
    }
    pairs |= {new: node[old] for old, new in _SIZES.items() if old in node}
    add_sentence(node, "A map, written as a list of key-value pairs with distinct keys.")
    mattered = [move_to_description(draft, node, keyword) for keyword in list(node) if keyword in _LOST_IN_PAIRS]
    is_looser = any(mattered) or bool(required_of(node)) or "anyOf" in pairs["items"]
    node.swap([key for key in node if key in CONSTRAINTS], pairs)
    node.shape = Shape("pairs")
    return Outcome("Turned the map into a list of key-value pairs.", "reshapes", LOOSER if is_looser else _REPEATABLE)


def _pair_schema(draft: Draft, node: Node) -> Node:
    names, patterns = node.get("propertyNames"), node.get("patternProperties")
    entries = [({"pattern": key}, sub) for key, sub in patterns.items()] if isinstance(patterns, dict) else []
    if isinstance(node.get("additionalProperties"), dict) or not entries:
        entries.append(({}, node.get("additionalProperties", True)))
    pairs = []
    for key_rules, value in [entry for entry in entries if entry[1] is not False] or entries:
        key = node.kin({"type": "string", **(draft.copy(names) if isinstance(names, dict) else {}), **key_rules})
        fields = {"key": key, "value": node.kin() if value is True else value}
        pairs.append(
            node.kin({"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False})
        )
    return pairs[0] if len(pairs) == 1 else node.kin({"anyOf": pairs})
