"""Constraints as sentences, for the description."""

from typing import Any

from schemalab.doctor.fix.draft import Draft, Node
from schemalab.doctor.keywords import constrains
from schemalab.schema.walk import map_children
from schemalab.text import jsontext
from schemalab.text.plural import plural

_REFERENCES_SPELT_OUT = 6
_LONGEST_QUOTED = 300
_SENTENCES = {
    "minimum": "At least {}.",
    "maximum": "At most {}.",
    "exclusiveMinimum": "Greater than {}.",
    "exclusiveMaximum": "Less than {}.",
    "multipleOf": "A multiple of {}.",
    "minLength": "At least {}.",
    "maxLength": "At most {}.",
    "minItems": "At least {}.",
    "maxItems": "At most {}.",
    "minProperties": "At least {}.",
    "maxProperties": "At most {}.",
    "uniqueItems": "All items must be unique.",
    "pattern": "Must match the regular expression {}",
    "format": "Format: {}.",
    "const": "Exactly {}.",
    "enum": "One of {}.",
    "not": "Must not match the schema {}.",
    "contains": "Must contain an item that matches {}.",
    "propertyNames": "Each key must match {}.",
    "additionalProperties": "Any other property must match {}.",
    "patternProperties": "Keys that match these patterns take these values: {}.",
    "prefixItems": "The first items are, in order: {}.",
    "dependentRequired": "Each of these properties requires those listed after it: {}.",
    "anyOf": "Must match at least one of {}.",
    "oneOf": "Must match exactly one of {}.",
    "$ref": "Must match the schema {}.",
    "default": "Default: {}.",
    "examples": "Examples: {}.",
    "contentEncoding": "Encoded as {}.",
    "contentMediaType": "Media type: {}.",
}
_COUNTED = {"Length": "character", "Items": "item", "Properties": "property"}  # by what follows min or max
_SILENT = ("$schema", "$anchor")


def add_sentence(node: Node, sentence: str) -> None:
    said = node.get("description")
    if not isinstance(said, str) or not said.strip():
        node["description"] = sentence
    elif sentence not in said:
        node["description"] = f"{said}{' ' if said.rstrip()[-1] in '.!?' else chr(10)}{sentence}"


def sentence_for(draft: Draft, constraints: dict[str, Any]) -> str:
    """One keyword, or several that only mean something together."""
    spelt = spelt_out(draft, constraints)
    (keyword, value), *others = constraints.items()
    if keyword in ("additionalProperties", "unevaluatedProperties") and value is False and not others:
        return "No other properties are allowed."
    if others or keyword not in _SENTENCES:
        return f"Must satisfy the schema {jsontext.compact(spelt)}."
    value = spelt if keyword == "$ref" else spelt[keyword]
    is_bare = isinstance(value, str) and keyword in ("pattern", "format", "contentEncoding", "contentMediaType")
    noun = f" {plural(value, _COUNTED[keyword[3:]])}" if keyword[3:] in _COUNTED else ""
    return _SENTENCES[keyword].format(value if is_bare else jsontext.compact(value) + noun)


def move_to_description(draft: Draft, node: Node, *keywords: str) -> bool:
    """Gives whether any of them constrained."""
    present = [keyword for keyword in keywords if keyword in node]
    mattered = any(constrains(keyword, node) for keyword in present)
    moved = {keyword: node.pop(keyword) for keyword in present}
    if moved and present[0] not in _SILENT and (mattered or not isinstance(moved[present[0]], bool)):
        add_sentence(node, sentence_for(draft, moved))
    return mattered


def spelt_out(draft: Draft, schema: Any) -> Any:
    """The model may never see the definitions, so the first few are written in place."""
    opened: set[str] = set()

    def spell(node: Any, depth: int) -> Any:
        if not isinstance(node, dict):
            return node
        found = draft.target(node)
        node = map_children(node, lambda sub: spell(sub, depth + 1))
        # Descriptions may quote schemas themselves, and quotes of quotes would grow without bound.
        if isinstance(said := node.get("description"), str) and len(said) > _LONGEST_QUOTED:
            del node["description"]
        if not found or not found[0] or found[0] in opened or len(opened) >= _REFERENCES_SPELT_OUT or depth > 16:
            return node
        opened.add(found[0])
        definition = spell(found[1], depth + 1)
        siblings = {key: value for key, value in node.items() if key != "$ref"}
        return definition | siblings if isinstance(definition, dict) else definition

    return spell(schema, 0)
