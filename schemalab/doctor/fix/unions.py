"""Remedies for unions, tuples and the root."""

from typing import Any

from schemalab.doctor.fix.draft import MERGING, ROOT_ONLY, STRUCTURE, Draft, Edit, Meaning, Node, Outcome, Shape, remedy
from schemalab.doctor.fix.merge import Merger
from schemalab.doctor.fix.prose import add_sentence, move_to_description, sentence_for
from schemalab.doctor.fix.references import inline_reference, merge_all_of, merge_in_place
from schemalab.doctor.keywords import (
    UNIONS,
    accepts_anything,
    has_type,
    identity,
    is_number,
    listed_values,
    members_of,
    properties_of,
    required_of,
)
from schemalab.doctor.overlap import are_disjoint
from schemalab.schema.vocabulary import CONSTRAINTS, SPEAKS_OF
from schemalab.schema.walk import declared_types, is_schema

_LONGEST_QUOTE = 800
_STRUCTURED = ("properties", "items", "$ref", "allOf", *UNIONS)


@remedy(MERGING)
def one_of_to_any_of(edit: Edit) -> Outcome | None:
    node, draft = edit.node, edit.draft
    if not (branches := members_of(node, "oneOf")):
        return None
    is_exact = are_disjoint([[node, *_with_definition(draft, branch)] for branch in branches])
    merger = Merger(draft)
    if "anyOf" not in node:
        node.swap(["oneOf"], {"anyOf": branches})
    elif isinstance(both := merger.both(node.kin({"anyOf": node["anyOf"]}), node.kin({"anyOf": branches})), Node):
        node.swap(["oneOf"], {"anyOf": both["anyOf"]})
        if "description" in both:
            add_sentence(node, both["description"])
    else:
        return None
    if not is_exact:
        add_sentence(node, "Exactly one alternative may match.")
    return Outcome("Wrote `oneOf` as `anyOf`.", merger.meaning if is_exact else "widens")


@remedy(STRUCTURE)
def separate_union(edit: Edit) -> Outcome | None:
    """Where the branches only add rules to the node's own fields, the fields stay as they are."""
    node, keyword = edit.node, edit.keyword
    branches = [branch if isinstance(branch, dict) else {} for branch in members_of(node, keyword)]
    if branches and properties_of(node) and all(branch.keys().isdisjoint(_STRUCTURED) for branch in branches):
        move_to_description(edit.draft, node, keyword)
        _require_what_all_do(node, branches)
        return Outcome(f"Moved the either-or rule of `{keyword}` into the description.", "widens")
    return _distribute(edit)


@remedy(STRUCTURE)
def push_siblings(edit: Edit) -> Outcome | None:
    return inline_reference(edit) if edit.keyword == "$ref" else _distribute(edit)


@remedy(STRUCTURE)
def object_root(edit: Edit) -> Outcome | None:
    node, draft = edit.node, edit.draft
    if "allOf" in node:
        return merge_all_of(edit)
    if draft.target(node) and (
        merged := merge_in_place(edit, "Wrote the root's definition out in place.", inline=True)
    ):
        return merged
    is_empty_tool = draft.situation.role == "tool" and accepts_anything(node)
    if "type" not in node and ("properties" in node or is_empty_tool):
        node["type"] = "object"
        return Outcome('Added `type: "object"` to the root.', "narrows")
    if node.get("type") == ["object"]:
        node["type"] = "object"
        return Outcome("Wrote the root's type as a name, not a list.", "keeps")
    if node.get("type") != "object":
        return _wrap_root(draft, node)
    if edit.keyword not in node:
        return None
    if edit.keyword in UNIONS:
        return _flatten(draft, node, edit.keyword)
    move_to_description(draft, node, edit.keyword)
    return Outcome(f"Moved the root's `{edit.keyword}` into the description.", "widens")


@remedy(STRUCTURE)
def split_types(edit: Edit) -> Outcome | None:
    node = edit.node
    types = declared_types(node)
    if not isinstance(node.get("type"), list) or not types or "anyOf" in node:
        return None
    if len(types) == 1:
        node["type"] = types[0]
        return Outcome("Wrote the one type as a name, not a list.", "keeps")
    branches = [branch for name in dict.fromkeys(types) if (branch := _branch_of_type(node, name))]
    if not branches:
        return None
    node.swap([key for key in node if key in SPEAKS_OF or key in ("type", "enum", "const")], {"anyOf": branches})
    return Outcome("Wrote the list of types as an `anyOf`.", "keeps")


@remedy(STRUCTURE)
def spread_tuple(edit: Edit) -> Outcome | None:
    node = edit.node
    head, tail = ("items", "additionalItems") if isinstance(node.get("items"), list) else ("prefixItems", "items")
    if not isinstance(positions := node.get(head), list):
        return None
    rest = node.get(tail, True)
    if rest is False:
        node["maxItems"] = min(node["maxItems"], len(positions)) if is_number(node.get("maxItems")) else len(positions)
    has_rest = not is_number(node.get("maxItems")) or node["maxItems"] > len(positions)
    is_open = has_rest and accepts_anything(rest)
    kinds = _distinct([*positions, *([rest] if has_rest and not is_open else [])])
    if len(kinds) > 1:
        add_sentence(node, sentence_for(edit.draft, {"prefixItems": positions}))
    node.swap([head, tail], {"items": union_of(node, kinds) if kinds else node.kin()})
    also: tuple[str, Meaning] | None = ("Later items have to match it too.", "narrows") if is_open and kinds else None
    return Outcome("Gave every position the same `items` schema.", "widens" if len(kinds) > 1 else "keeps", also)


def _with_definition(draft: Draft, branch: Any) -> list[dict[str, Any]]:
    found = draft.target(branch)
    return [node for node in (branch, found[1] if found else None) if isinstance(node, dict)]


def _distinct(schemas: list[Any]) -> list[Any]:
    return list({identity(schema): schema for schema in schemas if is_schema(schema)}.values())


def union_of(holder: Node, schemas: list[Any]) -> Any:
    return schemas[0] if len(schemas) == 1 else holder.kin({"anyOf": schemas})


def _branch_of_type(node: Node, name: str) -> Node | None:
    branch = node.kin({"type": name})
    if (values := listed_values(node)) is not None:
        if not (values := [value for value in values if has_type(value, [name])]):
            return None
        branch.update({} if name == "null" else {"enum": values})
    subject = "number" if name == "integer" else name
    branch.update({key: value for key, value in node.items() if SPEAKS_OF.get(key) == subject})
    if name == "object":
        branch.shape = node.shape
    return branch


def _distribute(edit: Edit) -> Outcome | None:
    node, keyword, draft = edit.node, edit.keyword, edit.draft
    branches = members_of(node, keyword)
    shared = node.kin({key: value for key, value in node.items() if key in CONSTRAINTS and key != keyword})
    if not branches or not shared:
        return None
    if not draft.has_room([shared], len(branches)):
        return _flatten(draft, node, keyword)
    merger = Merger(draft)
    merged = [merger.both(draft.copy(shared), branch) for branch in branches]
    if all(branch is False for branch in merged):
        return _flatten(draft, node, keyword)
    node.swap(list(shared), {keyword: [branch for branch in merged if branch is not False]})
    return Outcome(f"Copied the keywords beside `{keyword}` into every branch.", merger.meaning)


def _flatten(draft: Draft, node: Node, keyword: str) -> Outcome:
    """The branches' fields become the node's own."""
    rule = sentence_for(draft, {keyword: node[keyword]})
    merger = Merger(draft)
    branches = _leaf_branches(merger, members_of(node, keyword))
    del node[keyword]
    variants: dict[str, list[Any]] = {}
    for branch in branches:
        for name, field in properties_of(branch).items():
            variants.setdefault(name, []).append(field)
    own = properties_of(node)
    for name, fields in variants.items():
        if name not in own:
            own[name] = union_of(node, _distinct(fields))
        elif accepts_anything(own[name]) or any(isinstance(sub, dict) and "properties" in sub for sub in fields):
            refined = [merger.both(draft.copy(own[name]), field) for field in fields]
            own[name] = union_of(node, _distinct(refined + ([own[name]] if len(fields) < len(branches) else [])))
    if own:
        node["properties"] = own
    _require_what_all_do(node, branches)
    if len(rule) > _LONGEST_QUOTE:
        groups = dict.fromkeys(", ".join(properties_of(branch) or required_of(branch)) for branch in branches)
        rule = f"Use the fields of one alternative: {' or '.join(f'({names})' for names in groups)}."
    add_sentence(node, rule)
    is_everywhere = all(len(fields) == len(branches) for fields in variants.values())
    summary = f"Made the fields of the `{keyword}` branches the object's own, and described the choice."
    also: tuple[str, Meaning] = ("A field of one branch now has its schema in the others too.", "narrows")
    return Outcome(summary, "widens", None if is_everywhere else also)


def _require_what_all_do(node: Node, branches: list[Any]) -> None:
    always = set.intersection(*(set(required_of(branch)) for branch in branches)) if branches else set()
    if needed := [name for name in properties_of(node) if name in always]:
        node["required"] = list(dict.fromkeys(required_of(node) + needed))


def _leaf_branches(merger: Merger, branches: list[Any]) -> list[Node]:
    leaves = []
    pending = list(branches)
    for branch in pending:
        if branch is True:
            leaves.append(Node())
        elif isinstance(branch, Node) and isinstance(merged := merger.merged(branch, inline=True), Node):
            keyword = next((keyword for keyword in UNIONS if members_of(merged, keyword)), None)
            if keyword and merger.draft.has_room([merged], len(merged[keyword])):
                inner = merged.pop(keyword)
                pending += [merger.both(merger.draft.copy(merged), member) for member in inner]
            else:
                leaves.append(merged)
    return leaves


def _wrap_root(draft: Draft, node: Node) -> Outcome:
    draft.settle_references(root_too=True)
    inner = node.split_off(("title", *ROOT_ONLY))
    wrapper = {"type": "object", "properties": {"value": inner}, "required": ["value"]}
    definitions = {key: node.pop(key) for key in ("$defs", "definitions") if key in node}
    node.update(wrapper | definitions)
    node.shape = Shape("wrapped")
    return Outcome("Wrapped the root in an object, as its property `value`.", "reshapes")
