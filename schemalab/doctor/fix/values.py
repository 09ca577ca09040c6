"""Remedies for single keywords: the nearest one that the provider takes, else a sentence."""

import math
import re
from typing import Any

from schemalab.doctor import patterns
from schemalab.doctor.fix.draft import KEYWORDS, TYPING, Edit, Outcome, remedy
from schemalab.doctor.fix.prose import add_sentence, move_to_description, sentence_for
from schemalab.doctor.fix.unions import union_of
from schemalab.doctor.fix.untyped import implied_types
from schemalab.doctor.keywords import GROUPS, identity, is_number, listed_values, members_of
from schemalab.schema.dialects import EXCLUSIVE_BOUNDS
from schemalab.schema.walk import declared_types

_CLASSES = {"d": "0-9", "w": "A-Za-z0-9_", "s": r" \t\r\n"}


@remedy(TYPING)
def const_to_enum(edit: Edit) -> Outcome | None:
    node = edit.node
    if "const" not in node:
        return None
    if "enum" in node and identity(node["const"]) not in map(identity, members_of(node, "enum")):
        return None
    node.swap(["const"], {"enum": [node["const"]]})
    return Outcome("Wrote `const` as an `enum` of one value.", "keeps")


@remedy(TYPING)
def inclusive_bound(edit: Edit) -> Outcome | None:
    node, keyword = edit.node, edit.keyword
    inclusive = EXCLUSIVE_BOUNDS[keyword]
    if node.get(keyword) is False:
        del node[keyword]
        return Outcome(f"Removed `{keyword}: false`.", "keeps")
    bound = node.get(inclusive) if node.get(keyword) is True else node.get(keyword)
    if bound is None or not is_number(bound):
        return None
    types = declared_types(node)
    is_integer = "integer" in types and "number" not in types
    tighter, step, rounded = (max, 1, math.floor) if inclusive == "minimum" else (min, -1, math.ceil)
    if not is_integer:
        add_sentence(node, sentence_for(edit.draft, {keyword: bound}))
    nearest = rounded(bound) + step if is_integer else bound
    node.swap([keyword], {inclusive: tighter(nearest, node[inclusive]) if is_number(node.get(inclusive)) else nearest})
    return Outcome(f"Wrote `{keyword}` as `{inclusive}: {node[inclusive]}`.", "keeps" if is_integer else "widens")


@remedy(KEYWORDS)
def at_least_one(edit: Edit) -> Outcome | None:
    if not is_number(count := edit.node.get("minItems")):
        return None
    add_sentence(edit.node, sentence_for(edit.draft, {"minItems": count}))
    edit.node["minItems"] = 1
    return Outcome(f"Lowered `minItems` to 1, and put the {count} in the description.", "widens")


@remedy(KEYWORDS)
def plain_pattern(edit: Edit) -> Outcome | None:
    written = edit.node.get("pattern")
    if not isinstance(written, str) or (plain := _plain_pattern(written)) is None:
        return describe(edit)
    edit.node["pattern"] = plain
    # `.` stops at a line break, and `\s` also covers rarer spaces.
    is_exact = "a missing anchor" not in patterns.features(written) and r"\s" not in written
    return Outcome(f"Wrote the pattern as {plain}", "keeps" if is_exact else "narrows")


@remedy(KEYWORDS)
def describe(edit: Edit) -> Outcome | None:
    node, keyword = edit.node, edit.keyword
    if keyword not in node:
        return None
    keywords = next((group for group in GROUPS if keyword in group), (keyword,))
    for exclusive, inclusive in EXCLUSIVE_BOUNDS.items():
        if keyword in (exclusive, inclusive) and isinstance(node.get(exclusive), bool):
            is_exclusive = node.pop(exclusive) and inclusive in node
            node.update({exclusive: node.pop(inclusive)} if is_exclusive else {})
            keywords = (exclusive if is_exclusive else inclusive,)
    if keyword in ("enum", "const") and "type" not in node and (values := listed_values(node)):
        types = implied_types(values)
        node["type"] = types[0] if len(types) == 1 else types
    if "patternProperties" in node and keyword in ("patternProperties", "additionalProperties"):
        mattered = _describe_patterned_keys(edit)
    else:
        mattered = move_to_description(edit.draft, node, *keywords)
    if keyword in ("$schema", "$anchor"):
        return Outcome(f"Removed `{keyword}`.", "keeps")
    return Outcome(f"Moved `{keyword}` into the description.", "widens" if mattered else "keeps")


def _describe_patterned_keys(edit: Edit) -> bool:
    """Left as it is, `additionalProperties` would start to govern the keys that the patterns did."""
    node = edit.node
    patterned, others = node["patternProperties"], node.get("additionalProperties", True)
    mattered = move_to_description(edit.draft, node, "patternProperties")
    mattered |= move_to_description(edit.draft, node, "additionalProperties")
    if others is not True and "additionalProperties" not in edit.flagged and isinstance(patterned, dict):
        values: list[Any] = [schema for schema in (*patterned.values(), others) if schema is not False]
        node["additionalProperties"] = bool(values) and (True in values or union_of(node, values))
    return mattered


def _plain_pattern(pattern: str) -> str | None:
    """Anchored and without shorthand classes; None where there is no such spelling."""
    tokens = [_without_shorthand(token) for token in patterns.TOKEN.findall(pattern)]
    starts, ends = tokens[:1] == ["^"], tokens[-1:] == ["$"]
    body = tokens[starts : len(tokens) - ends]
    if "^" in body or "$" in body or ("|" in body and starts != ends):
        return None
    text = "".join(body)
    grouped = f"({text})" if "|" in body and not starts else text
    plain = f"^{'' if starts else '.*'}{grouped}{'' if ends else '.*'}$"
    return None if patterns.features(plain) else plain


def _without_shorthand(token: str) -> str:
    if token[0] == "[":
        return re.sub(r"\\(.)(-?)", lambda escape: _in_class(*escape.groups()), token)
    if token[0] == "\\" and token[1:].lower() in _CLASSES:
        return f"[{'^' * token[1].isupper()}{_CLASSES[token[1].lower()]}]"
    return token


def _in_class(letter: str, dash: str) -> str:
    """After a shorthand, a dash is just a dash."""
    return _CLASSES[letter] + dash.replace("-", r"\-") if letter in _CLASSES else f"\\{letter}{dash}"
