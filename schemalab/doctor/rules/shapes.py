"""Kinds that look at the shape of the root, of objects, of arrays and of combinations."""

import re
from collections.abc import Iterator
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import (
    UNIONS,
    constrains,
    identity,
    is_object,
    listed_values,
    members_of,
    properties_of,
    required_of,
)
from schemalab.doctor.overlap import are_disjoint
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.doctor.spelling import closest
from schemalab.schema.walk import SAME_VALUE, declared_types
from schemalab.text import pointer
from schemalab.text.jsontext import excerpt

_TYPE_GIVERS = ("type", "$ref", "anyOf", "oneOf", "allOf")


@kind("root")
def always(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    yield Hit("")


@kind("root")
def root_keyword(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if isinstance(site.node, dict):
        yield from (Hit(site.at(keyword), keyword=keyword) for keyword in site.node if keyword in rule.keywords)


@kind("root")
def root_not_object(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    """With `values = ["unless empty"]`, `{}` passes as a loose tool's way to say that it has no parameters."""
    if site.node == {} and rule.values and scan.situation.role == "tool" and not scan.situation.strict:
        return
    if not isinstance(site.node, dict) or "type" not in site.node:
        yield Hit("")
    elif site.node["type"] != "object":
        yield Hit("/type")


@kind("root")
def root_without_properties(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if isinstance(site.node, dict) and site.node.get("type") == "object" and "properties" not in site.node:
        yield Hit("")


@kind("node", only_if=lambda outline: "properties" not in outline and is_object(outline))
def closed_without_properties(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if site.node.get("additionalProperties") is False:
        yield Hit(site.place)


@kind("node", only_if=is_object)
def open_object(scan: Scan, site: Site, rule: Rule) -> list[Hit]:
    """An object with named fields that allows others. One without any is `free_form_object`."""
    return [] if _is_free_form(site) else _openness(site)


@kind("node", only_if=is_object)
def free_form_object(scan: Scan, site: Site, rule: Rule) -> list[Hit]:
    return _openness(site) if _is_free_form(site) else []


@kind("keyword", "properties")
def open_by_default(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.place) if "additionalProperties" not in site.node and properties_of(site.node) else None


@kind("node", only_if=lambda outline: "properties" in outline)
def optional_property(scan: Scan, site: Site, rule: Rule) -> list[Hit]:
    holder, required = f"{site.place}/properties", set(required_of(site.node))
    return [Hit(pointer.child(holder, name), name=name) for name in properties_of(site.node) if name not in required]


@kind("keyword", "properties", only_if=lambda outline, _: "required" not in outline)
def no_required_list(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.place) if site.node[keyword] == {} else None


@kind("keyword", "required")
def required_undeclared(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """With `values = ["anywhere"]`, a name may be declared by any schema that describes the same object."""
    declared = properties_of(site.node)
    missing = [name for name in required_of(site.node) if name not in declared]
    if not missing or (rule.values and (not is_object(site.node) or _has_companions(site))):
        return None
    meant = closest(missing[0], declared) if declared and scan.may_suggest() else None
    hint = f" (did you mean {excerpt(meant)}?)" if meant else ""
    index = site.node[keyword].index(missing[0])
    return Hit(f"{site.place}/required/{index}", name=missing[0], names=excerpt(missing)[1:].rstrip("]"), hint=hint)


@kind("node", only_if=lambda outline: "properties" in outline)
def property_name(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    """`values` is ["root"] or ["nested"]."""
    if ("nested" if site.parent else "root") in rule.values:
        for name in properties_of(site.node):
            if not re.fullmatch(rule.pattern, name):
                yield Hit(pointer.child(f"{site.place}/properties", name), name=name)


@kind("keyword", "type", only_if=lambda outline, _: "items" not in outline and "array" in declared_types(outline))
def array_without_items(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.place)


@kind("node", only_if=lambda outline: outline.keys().isdisjoint(_TYPE_GIVERS))
def untyped(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    """With `values = ["listed"]`, the nodes whose `enum` or `const` implies a type; otherwise the others."""
    if site.parent:
        is_listed = listed_values(site.node) is not None
        if is_listed == bool(rule.values) and site.held_by not in ("additionalProperties", "additionalItems"):
            yield Hit(site.place)


@kind("keyword", "oneOf")
def overlapping_one_of(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    members = enumerate(members_of(site.node, keyword))
    branches = [[site.node, *scan.conjuncts(sub, f"{site.place}/oneOf/{index}").values()] for index, sub in members]
    return None if are_disjoint(branches) else Hit(site.at(keyword))


@kind("keyword", "allOf")
def all_of_nested(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    members = [member for member in members_of(site.node, keyword) if isinstance(member, dict)]
    is_nested = len(members) > 1 and any(name in member for member in members for name in rule.keywords)
    return Hit(site.at(keyword)) if is_nested else None


@kind("keyword", "allOf")
def all_of_clash(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """Two members give one keyword, or one property, different values."""
    seen: dict[tuple[str, ...], Any] = {}
    for member in members_of(site.node, keyword):
        if isinstance(member, dict):
            said: dict[tuple[str, ...], Any] = {("properties", key): sub for key, sub in properties_of(member).items()}
            said |= {
                (key,): member[key] for key in member.keys() - {"properties", "required"} if constrains(key, member)
            }
            if any(seen.setdefault(key, identity(value)) != identity(value) for key, value in said.items()):
                return Hit(site.at(keyword))
    return None


@kind("keyword", "allOf")
def all_of_objects(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    objects = sum(map(is_object, scan.conjuncts(site.node, site.place).values()))
    return Hit(site.at(keyword)) if objects > 1 else None


def _is_free_form(site: Site) -> bool:
    has_fields = properties_of(site.node) or not site.node.keys().isdisjoint(("allOf", "$ref", *UNIONS))
    return not has_fields and (site.parent is not None or isinstance(site.node.get("additionalProperties"), dict))


def _openness(site: Site) -> list[Hit]:
    if site.node.get("additionalProperties") is False:
        return []
    name = pointer.last(site.place) if site.held_by == "properties" else ""
    return [Hit(site.at("additionalProperties") if "additionalProperties" in site.node else site.place, name=name)]


def _has_companions(site: Site) -> bool:
    companions = ("$ref", "patternProperties", *SAME_VALUE)
    return site.held_by in SAME_VALUE or not site.node.keys().isdisjoint(companions)
