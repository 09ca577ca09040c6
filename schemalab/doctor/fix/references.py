"""Remedies for `$ref` and `allOf`."""

from typing import Any

from schemalab import pointer
from schemalab.doctor.fix.draft import MERGING, REFERENCES, Edit, Meaning, Node, Outcome, remedy
from schemalab.doctor.fix.merge import Merger
from schemalab.doctor.fix.prose import add_sentence
from schemalab.doctor.keywords import CONSTRAINTS, constrains, members_of
from schemalab.schema.validation import declared_draft

_REPEATS = 2  # how often a recursive definition is unrolled inside itself, while the schema is small
_MAX_PLACE_DEPTH = 96


@remedy(REFERENCES)
def hoist_reference(edit: Edit) -> Outcome | None:
    """Any other reference has been settled before a remedy runs."""
    if edit.node.get("$ref") != "#" or not edit.draft.settle_references(root_too=True):
        return None
    return Outcome("Copied the root into a definition and referred to that.", "keeps")


@remedy(MERGING)
def merge_all_of(edit: Edit) -> Outcome | None:
    meaning = merge_in_place(edit) if isinstance(edit.node.get("allOf"), list) else None
    return Outcome("Merged the members of `allOf` into one schema, with every field.", meaning) if meaning else None


@remedy(MERGING)
def inline_reference(edit: Edit) -> Outcome | None:
    node = edit.node
    found = edit.draft.target(node)
    if found is None:
        return None
    name = (pointer.split(found[0]) or ["the root"])[-1]
    definition = edit.draft.open(node, repeats=_REPEATS) if edit.site.place.count("/") < _MAX_PLACE_DEPTH else None
    if definition is None:
        return _cut(node, name, found[1])
    siblings_were_idle = _siblings_are_idle(edit)
    whole = node.kin(node)
    whole.shape = node.shape
    whole.swap(["$ref"], {"allOf": [definition, *members_of(node, "allOf")]})
    merger = Merger(edit.draft)
    if not isinstance(merged := merger.merged(whole), Node):
        return None
    _adopt(node, merged)
    meaning = _with_narrowing(merger.meaning) if siblings_were_idle else merger.meaning
    return Outcome(f"Wrote the definition of {name} out in place.", meaning)


@remedy(MERGING)
def isolate_reference(edit: Edit) -> Outcome | None:
    node = edit.node
    if "$ref" not in node or len(node) == 1:
        return None
    if edit.is_root or any(keyword in CONSTRAINTS for keyword in node.keys() - {"$ref"}):
        meaning = merge_in_place(edit, inline=edit.is_root) if edit.draft.target(node) else None
        return Outcome("Merged the definition with the keywords beside `$ref`.", meaning) if meaning else None
    node.swap(["$ref"], {"anyOf": [node.kin({"$ref": node["$ref"]})]})
    return Outcome("Put `$ref` alone inside an `anyOf`, so that its annotations can stay.", "keeps")


def merge_in_place(edit: Edit, *, inline: bool = False) -> Meaning | None:
    """None where nothing changes, as when the parts contradict each other."""
    merger = Merger(edit.draft)
    siblings_were_idle = _siblings_are_idle(edit)
    merged = merger.merged(edit.node, inline=inline)
    if not isinstance(merged, Node) or merged == edit.node:
        return None
    _adopt(edit.node, merged)
    return _with_narrowing(merger.meaning) if siblings_were_idle else merger.meaning


def _adopt(node: Node, merged: Node) -> None:
    node.become(merged)
    node.shape, node.opened = merged.shape, merged.opened


def _siblings_are_idle(edit: Edit) -> bool:
    """Up to draft 7, what stands beside `$ref` has no effect, so merging it in gives it one."""
    node = edit.node
    is_old = (declared_draft(edit.draft.root) or "").startswith("draft")
    return is_old and "$ref" in node and any(constrains(keyword, node) for keyword in node.keys() - {"$ref"})


def _with_narrowing(meaning: Meaning) -> Meaning:
    return "narrows" if meaning == "keeps" else "reshapes"


def _cut(node: Node, name: str, definition: Any) -> Outcome:
    typed = {"type": definition["type"]} if isinstance(definition, dict) and "type" in definition else {}
    node.swap(["$ref"], {} if "type" in node else typed)
    add_sentence(node, f"Has the same structure as {name}.")
    return Outcome(f"Described {name} here, since it recurs or is too large to write out again.", "widens")
