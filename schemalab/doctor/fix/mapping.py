"""The way back from a fix, as data: the outline of the fixed schema, marked where an answer has to be reshaped.

Exported programs carry it, with a short function that does what restore.py does. docs/export.md describes the marks.
"""

from typing import Any

from schemalab.doctor.fix.draft import Draft, Node, Shape
from schemalab.doctor.keywords import UNIONS, members_of, properties_of, required_of
from schemalab.schema.walk import walk

_TELLING = ("type", "enum", "const")  # enough to tell the branches of a union apart


def mapping_of(draft: Draft) -> dict[str, Any] | None:
    if not any(isinstance(node, Node) and _marks(node.shape) for _, node in walk(draft.root)):
        return None
    outline = _Outline(draft)
    root = outline.reference_to(draft.root)
    definitions = {}
    for number, node in enumerate(outline.named):  # which grows meanwhile
        definitions[str(number)] = outline.of(node)
    return root | {"$defs": definitions}


class _Outline:
    """Each branch of a union is a definition, so that any validator can try a value on it alone."""

    def __init__(self, draft: Draft) -> None:
        self.named: list[Any] = []
        self._draft = draft
        self._numbers: dict[int, int] = {}

    def reference_to(self, node: Any) -> dict[str, Any]:
        if id(node) not in self._numbers:
            self._numbers[id(node)] = len(self.named)
            self.named.append(node)
        return {"$ref": f"#/$defs/{self._numbers[id(node)]}"}

    def of(self, node: Any) -> Any:
        if not isinstance(node, Node):
            return node is not False
        head, tail = ("items", "additionalItems") if isinstance(node.get("items"), list) else ("prefixItems", "items")
        # A string that could be plain or encoded is taken as encoded.
        branches = [branch for keyword in UNIONS for branch in members_of(node, keyword)]
        branches.sort(key=lambda branch: not (isinstance(branch, Node) and branch.shape.encodes))
        target = self._draft.target(node)
        parts = {
            "properties": {name: self.of(field) for name, field in properties_of(node).items()},
            "required": required_of(node),
            "prefixItems": list(map(self.of, members_of(node, head))),
            "allOf": list(map(self.of, members_of(node, "allOf"))),
            "anyOf": list(map(self.reference_to, branches)),
            "back": _marks(node.shape),
        }
        outline = {keyword: node[keyword] for keyword in _TELLING if keyword in node}
        outline |= self.reference_to(target[1]) if target else {}
        for keyword, written in (("items", tail), ("additionalProperties", "additionalProperties")):
            outline |= {keyword: self.of(node[written])} if written in node else {}
        return outline | {keyword: part for keyword, part in parts.items() if part}


def _marks(shape: Shape) -> dict[str, Any]:
    marks = {
        "form": shape.form,
        "encodes": list(shape.encodes),
        "absent": sorted(shape.absent),
        "extras": shape.extras,
        "renamed": shape.renamed,
    }
    return {name: mark for name, mark in marks.items() if mark}
