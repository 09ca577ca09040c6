"""What a schema says about one value of an answer, for reading a table's cells and for checking expectations."""

from collections.abc import Iterable
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.walk import children
from schemalab.text import pointer

Node = tuple[str, Any]  # a subschema, with its pointer

COMBINERS = ("allOf", "anyOf", "oneOf", "then", "else")


def parts_of(nodes: Iterable[Node], references: References) -> list[Node]:
    """The nodes that are objects, and all that they refer to or combine."""
    parts, pending = {}, list(nodes)
    for at, node in pending:
        if isinstance(node, dict) and at not in parts:
            parts[at] = node
            pending += [*referred(at, node, references), *below(at, node, *COMBINERS)]
    return list(parts.items())


def referred(at: str, node: dict[str, Any], references: References) -> list[Node]:
    target = references.resolve(node.get("$ref"), at)
    return [target] if target else []


def below(at: str, node: dict[str, Any], *keywords: str) -> list[Node]:
    held = {keyword: node[keyword] for keyword in keywords if keyword in node}
    return [(place, subschema) for _, place, subschema in children(held, at)]


def members_named(name: str, parts: Iterable[Node]) -> list[Node]:
    return [(pointer.child(f"{at}/properties", name), own[name]) for at, own in _properties(parts) if name in own]


def field_names(parts: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(name for _, own in _properties(parts) for name in own))


def options_of(node: dict[str, Any]) -> list[Any] | None:
    options = [node["const"]] if "const" in node else node.get("enum")
    return options if isinstance(options, list) else None


def _properties(parts: Iterable[Node]) -> list[Node]:
    return [(at, part["properties"]) for at, part in parts if isinstance(part.get("properties"), dict)]
