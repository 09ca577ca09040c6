"""Remedies for slips, and for the spellings of old drafts."""

from schemalab.doctor.fix.draft import SPELLING, Draft, Edit, Meaning, Node, Outcome, editable, remedy
from schemalab.doctor.keywords import has_constraints_beside
from schemalab.doctor.spelling import meant_type
from schemalab.schema.dialects import DIALECTS, EXCLUSIVE_BOUNDS, NEWEST, declared_draft, modernise_bounds
from schemalab.schema.vocabulary import TYPES
from schemalab.schema.walk import declared_types, walk
from schemalab.text import pointer


@remedy(SPELLING)
def respell_type(edit: Edit) -> Outcome | None:
    node = edit.node
    written = declared_types(node)
    meant = [name if name in TYPES else meant_type(name) or name for name in written]
    if meant == written:
        return None
    node["type"] = list(dict.fromkeys(meant)) if isinstance(node["type"], list) else meant[0]
    return Outcome(f"Corrected the type to {' or '.join(meant)}.", "keeps")


@remedy(SPELLING)
def respell_keyword(edit: Edit) -> Outcome | None:
    node, meant = edit.node, edit.name
    if edit.keyword not in node or meant in node:
        return None
    node.swap([edit.keyword], editable({meant: node[edit.keyword]}, node.origin))
    return Outcome(f"Corrected `{edit.keyword}` to `{meant}`.", "narrows")


@remedy(SPELLING)
def lift_required(edit: Edit) -> Outcome | None:
    if not isinstance(edit.node.get("required"), bool):
        return None
    holder = edit.site.parent.node if edit.site.parent and edit.site.held_by == "properties" else None
    if not edit.node.pop("required") or holder is None:
        return Outcome("Removed a boolean `required` that asks for nothing.", "keeps")
    if isinstance(holder.get("required"), bool):  # its own flag is lifted first, to make room for the list
        lift_required(Edit(edit.draft, edit.site.parent or edit.site))
    if not isinstance(holder.get("required"), list):
        holder["required"] = []
    if (name := pointer.last(edit.site.place)) not in holder["required"]:
        holder["required"].append(name)
    return Outcome("Listed the property in the `required` of its object.", "keeps")


@remedy(SPELLING)
def remove_annotation(edit: Edit) -> Outcome | None:
    return None if edit.node.pop(edit.keyword, None) is None else Outcome(f"Removed `{edit.keyword}`.", "keeps")


@remedy(SPELLING)
def modern_keywords(edit: Edit) -> Outcome | None:
    if not isinstance(edit.node.get(edit.keyword), list if edit.keyword == "items" else bool):
        return None
    return Outcome("Rewrote the schema in the spelling of draft 2020-12.", modernise(edit.draft))


def modernise(draft: Draft) -> Meaning:
    """All at once, since a mixture of drafts is valid in none."""
    nodes = [node for _, node in walk(draft.root) if isinstance(node, Node)]
    meaning: Meaning = "narrows" if any(has_idle_siblings(draft, node) for node in nodes) else "keeps"
    for node in nodes:
        _modernise_node(node)
    if "$schema" in draft.root:
        draft.root["$schema"] = DIALECTS[NEWEST]
    return meaning


def has_idle_siblings(draft: Draft, node: Node) -> bool:
    """Up to draft 7, what stands beside `$ref` has no effect."""
    if "$ref" not in node or not (declared_draft(draft.root) or "").startswith("draft"):
        return False
    return has_constraints_beside("$ref", node)


def _modernise_node(node: Node) -> None:
    modernise_bounds(node)
    for exclusive in EXCLUSIVE_BOUNDS:
        if node.get(exclusive) is True:  # with no bound beside it
            del node[exclusive]
    if isinstance(positions := node.get("items"), list):
        rest = {"items": node["additionalItems"]} if "additionalItems" in node else {}
        node.swap(["items", "additionalItems"], ({"prefixItems": positions} if positions else {}) | rest)
    if isinstance(identifier := node.get("$id"), str) and identifier.partition("#")[2]:
        del node["$id"]
