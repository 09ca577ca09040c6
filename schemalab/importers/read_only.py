"""OpenAPI's `readOnly` properties belong to responses, so a tool neither has nor requires them.

One schema may declare such a property and another, joined to it by `allOf`, require it. So `drop` works on each schema
as its references are inlined, and `settle` on the whole.
"""

from collections.abc import Iterator
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.walk import walk

_DROPPED = "x-dropped"  # between the two steps; a document's own extensions are gone by then
_ALL, _ANY = ("allOf",), ("allOf", "anyOf", "oneOf")


def drop(schema: dict[str, Any], references: References) -> bool:
    """Takes them out of the schema's own properties, and says whether there were any."""
    properties = schema.get("properties")
    dropped = {
        name
        for name, sub in (properties.items() if isinstance(properties, dict) else ())
        if any(part.get("readOnly") is True for part in _joined(sub, _ALL, references))
    }
    if dropped:
        schema["properties"] = {name: sub for name, sub in schema["properties"].items() if name not in dropped}
        schema[_DROPPED] = sorted(dropped)
    return bool(dropped)


def settle(root: dict[str, Any]) -> dict[str, Any]:
    """A definition that several places share keeps its properties, since they may be writable at another."""
    nodes = [node for _, node in walk(root) if isinstance(node, dict)]
    references = References(root)
    for node in nodes if any(_DROPPED in node for node in nodes) else ():
        everywhere, somewhere = _dropped(node, _ALL, references), _dropped(node, _ANY, references)
        _unrequire(node, somewhere)
        for part in _joined(node, _ANY, references) if everywhere else ():
            _unrequire(part, everywhere)
        for part in _joined(node, _ANY, None) if everywhere else ():
            if isinstance(properties := part.get("properties"), dict):
                part["properties"] = {name: sub for name, sub in properties.items() if name not in everywhere}
    for node in nodes:
        node.pop(_DROPPED, None)
    return root


def _dropped(node: dict[str, Any], keywords: tuple[str, ...], references: References) -> set[str]:
    return {name for part in _joined(node, keywords, references) for name in part.get(_DROPPED, ())}


def _unrequire(schema: dict[str, Any], names: set[str]) -> None:
    if names and "required" in schema:
        schema["required"] = [name for name in schema["required"] if str(name) not in names]


def _joined(node: Any, keywords: tuple[str, ...], references: References | None) -> Iterator[dict[str, Any]]:
    """The schemas that describe the same value, each once."""
    pending, seen = [node], set()
    for part in pending:
        if not isinstance(part, dict) or id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        pending += [member for key in keywords if isinstance(part.get(key), list) for member in part[key]]
        if references and "$ref" in part and (found := references.resolve(part["$ref"])):
            pending.append(found[1])
