"""Kinds for what a provider's rewrite (see rewrites.py) takes away."""

from collections.abc import Iterator
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import (
    constrains,
    has_constraints_beside,
    identity,
    members_of,
    properties_of,
    required_of,
)
from schemalab.doctor.rewrites import filter_removes, root_definition
from schemalab.doctor.rules.references import closing_references, suggestion
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.schema.walk import DEFINITIONS
from schemalab.text.jsontext import excerpt

_MAX_PARTS = 256


@kind("any keyword", "$ref", "allOf", "oneOf")
def not_kept(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    if scan.rewrite is None or keyword in scan.rewrite.keywords or (keyword in DEFINITIONS and not site.parent):
        return None
    return removal(site, rule, keyword)


@kind("any keyword", "$ref", "exclusiveMinimum", "exclusiveMaximum", "format")
def listed_for_removal(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return filtered_out(scan, site, rule, keyword)


@kind("keyword")
def filtered_out(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    is_removed = scan.rewrite and filter_removes(keyword, site.node[keyword], scan.rewrite)
    return removal(site, rule, keyword) if is_removed else None


@kind("keyword", "oneOf")
def one_of_renamed(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return None if "anyOf" in site.node else Hit(site.at(keyword), lost=[site.at(keyword)])


@kind("keyword", "oneOf")
def one_of_displaced(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return Hit(site.at(keyword), lost=[site.at(keyword)], hides=True) if "anyOf" in site.node else None


@kind("keyword", "$ref")
def not_inlined(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    reference = site.node[keyword]
    if root_definition(scan.schema, reference):
        return None
    dangles = isinstance(reference, str) and not scan.resolve(site.node, site.place)
    hint = suggestion(scan, reference) if dangles else ""
    return Hit(site.at(keyword), lost=[site.at(keyword)], value=excerpt(reference), hint=hint)


@kind("keyword")
def overwritten(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """Merging by `$ref` or `allOf` lets a later keyword replace an earlier one. A note takes the harmless merges."""
    if keyword == "$ref" and ("allOf" in site.node or not has_constraints_beside("$ref", site.node)):
        return None
    winners: dict[str, Any] = {}
    lost: dict[str, str] = {}
    for place, node in _latest_first(scan, site):
        for name, value in node.items():
            if scan.rewrite and (name in scan.rewrite.keywords or name == "oneOf") and constrains(name, node):
                winner = winners.setdefault("anyOf" if name == "oneOf" else name, value)
                if winner is not value and not _covers(name, winner, value):
                    lost[f"{place}/{name}"] = name
    if bool(lost) == (rule.effect == "note"):
        return None
    return Hit(site.at(keyword), lost=lost, names=", ".join(f"`{name}`" for name in dict.fromkeys(lost.values())))


@kind("schema")
def unrolled(scan: Scan, rule: Rule) -> Iterator[Hit]:
    def target_of(site: Site) -> str | None:
        found = None if site.hidden else root_definition(scan.schema, site.node["$ref"])
        return found[0] if found else None

    if scan.referring and scan.inliner and (too_deep := scan.inliner.reached[-1]):
        cut = closing_references(scan, target_of)
        for site in cut or (site for site in scan.referring if target_of(site) in too_deep):
            yield Hit(site.at("$ref"), value=excerpt(site.node["$ref"]), levels=scan.inliner.levels)


def removal(site: Site, rule: Rule, keyword: str) -> Hit | None:
    """A note takes the harmless removals; any other effect takes those of constraints."""
    matters = constrains(keyword, site.node)
    if matters == (rule.effect == "note"):
        return None
    place = site.at(keyword)
    return Hit(place, lost=[place] if matters else [], hides=True)


def _latest_first(scan: Scan, site: Site) -> Iterator[tuple[str, dict[str, Any]]]:
    seen: set[str] = set()
    pending = [(site.place, site.node)]
    while pending and len(seen) < _MAX_PARTS:
        place, node = pending.pop()
        if isinstance(node, dict) and place not in seen:
            seen.add(place)
            yield place, node
            if definition := root_definition(scan.schema, node.get("$ref")):
                pending.append(definition)
            elif "$ref" in node:
                pending.append((f"{place}/$ref", {"type": "object"}))
            pending += [(f"{place}/allOf/{index}", member) for index, member in enumerate(members_of(node, "allOf"))]


def _covers(keyword: str, winner: Any, loser: Any) -> bool:
    """Whether the keyword that stays says all that the replaced one said."""
    if keyword == "required":
        return set(required_of({keyword: winner})) >= set(required_of({keyword: loser}))
    if keyword == "properties":
        kept = properties_of({keyword: winner})
        return all(kept.get(name) == sub for name, sub in properties_of({keyword: loser}).items())
    return bool(identity(winner) == identity(loser))
