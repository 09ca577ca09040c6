"""Remedies for `$ref` and `allOf`."""

from typing import Any

from schemalab.doctor.fix.booleans import remove_impossible
from schemalab.doctor.fix.draft import MERGING, REFERENCES, Edit, Meaning, Node, Outcome, remedy
from schemalab.doctor.fix.merge import Merger
from schemalab.doctor.fix.prose import add_sentence
from schemalab.doctor.fix.spelling import has_idle_siblings
from schemalab.doctor.keywords import members_of
from schemalab.schema.vocabulary import CONSTRAINTS
from schemalab.text import pointer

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
    if not isinstance(edit.node.get("allOf"), list):
        return None
    return merge_in_place(edit, "Merged the members of `allOf` into one schema, with every field.")


@remedy(MERGING)
def inline_reference(edit: Edit) -> Outcome | None:
    node = edit.node
    found = edit.draft.target(node)
    if found is None:
        return None
    name = pointer.last(found[0]) if found[0] else "the root"
    definition = edit.draft.open(node, repeats=_REPEATS) if edit.site.place.count("/") < _MAX_PLACE_DEPTH else None
    if definition is None:
        return _cut(node, name, found[1])
    also = _waking_siblings(edit)
    whole = node.kin(node)
    whole.shape = node.shape
    whole.swap(["$ref"], {"allOf": [definition, *members_of(node, "allOf")]})
    merger = Merger(edit.draft)
    if not isinstance(merged := merger.merged(whole), Node):
        return None
    _adopt(node, merged)
    return Outcome(f"Wrote the definition of {name} out in place.", merger.meaning, also)


@remedy(MERGING)
def isolate_reference(edit: Edit) -> Outcome | None:
    node = edit.node
    if "$ref" not in node or len(node) == 1:
        return None
    if edit.is_root or len(CONSTRAINTS.intersection(node)) > 1:
        summary = "Merged the definition with the keywords beside `$ref`."
        return merge_in_place(edit, summary, inline=edit.is_root) if edit.draft.target(node) else None
    node.swap(["$ref"], {"anyOf": [node.kin({"$ref": node["$ref"]})]})
    return Outcome("Put `$ref` alone inside an `anyOf`, so that its annotations can stay.", "keeps")


def merge_in_place(edit: Edit, summary: str, *, inline: bool = False) -> Outcome | None:
    """None where nothing changes."""
    merger = Merger(edit.draft)
    also = _waking_siblings(edit)
    merged = merger.merged(edit.node, inline=inline)
    if merged is False:
        return remove_impossible(edit)
    if not isinstance(merged, Node) or merged == edit.node:
        return None
    _adopt(edit.node, merged)
    return Outcome(summary, merger.meaning, also)


def _adopt(node: Node, merged: Node) -> None:
    node.become(merged)
    node.shape, node.opened = merged.shape, merged.opened


def _waking_siblings(edit: Edit) -> tuple[str, Meaning] | None:
    if has_idle_siblings(edit.draft, edit.node):
        return "The keywords beside `$ref`, which this draft ignores, now take effect.", "narrows"
    return None


def _cut(node: Node, name: str, definition: Any) -> Outcome:
    typed = {"type": definition["type"]} if isinstance(definition, dict) and "type" in definition else {}
    node.swap(["$ref"], {} if "type" in node else typed)
    add_sentence(node, f"Has the same structure as {name}.")
    return Outcome(f"Described {name} here, since it recurs or is too large to write out again.", "widens")
