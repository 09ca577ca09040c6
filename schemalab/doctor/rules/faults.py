"""Kinds for what is not valid JSON Schema, or is not what its author meant."""

from collections.abc import Iterator
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import TAKES
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.doctor.spelling import closest_keyword, meant_keyword, meant_type
from schemalab.schema.recognise import is_evidently_schema, why_no_schema
from schemalab.schema.validation import fault_in, is_pattern
from schemalab.schema.vocabulary import CONSTRAINTS, KNOWN, TYPES
from schemalab.schema.walk import HOLDS_LIST, HOLDS_MAP, HOLDS_ONE, declared_types, is_schema
from schemalab.text import pointer
from schemalab.text.jsontext import excerpt

_INVALIDITIES = frozenset({"not_a_schema", "wrong_value", "unknown_type", "broken_pattern", "dangling_reference"})


@kind("root")
def not_a_schema(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if (reason := why_no_schema(site.node)) and not _is_only_misspelt(site.node):
        yield Hit("", cause=reason.cause, advice=reason.remedy)


def _is_only_misspelt(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    respelt = {meant_keyword(key, value) or key: member for key, member in value.items()}
    return KNOWN.issuperset(respelt) and is_evidently_schema(respelt)


def _may_be_wrong(outline: dict[str, Any], keyword: str) -> bool:
    """Of a list, or an object of schemas, the members decide. Of anything else, an empty one that fits is enough."""
    value = outline[keyword]
    is_plain = isinstance(value, str | bool) or (isinstance(value, dict) and keyword in HOLDS_ONE)
    return not (is_plain and TAKES[keyword][1](value))


@kind("keyword", *TAKES, only_if=_may_be_wrong)
def wrong_value(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    wanted, fits = TAKES[keyword]
    value = site.node[keyword]
    if fits(value) or (keyword == "required" and isinstance(value, bool)):
        return None
    place = site.at(keyword)
    if (keyword in HOLDS_MAP and isinstance(value, dict)) or (keyword in HOLDS_LIST and isinstance(value, list)):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            if not is_schema(member):
                return Hit(pointer.child(place, key), value=excerpt(member, 40), wanted="a schema here")
    return Hit(place, value=excerpt(value, 40), wanted=wanted)


@kind("keyword", "type", only_if=lambda outline, _: outline["type"] not in TYPES)
def unknown_type(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    for name in declared_types(site.node):
        if name not in TYPES:
            meant = meant_type(name)
            hint = f'did you mean "{meant}"?' if meant else f"the types are {', '.join(TYPES)}."
            hit = Hit(site.at(keyword), value=excerpt(name, 40), hint=hint)
            hit.fixable = meant is not None
            return hit
    return None


@kind("any keyword", *KNOWN, only_if=lambda _, keyword: closest_keyword(keyword))
def misspelt_keyword(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """A note takes the harmless misspellings; any other effect takes those of constraints."""
    meant = meant_keyword(keyword, site.node)
    is_ours = meant is not None and (meant in CONSTRAINTS) == (rule.effect != "note")
    return Hit(site.at(keyword), meant=meant) if is_ours else None


@kind("keyword", "pattern", "patternProperties")
def broken_pattern(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    value = site.node[keyword]
    if keyword == "pattern":
        return Hit(site.at(keyword), value=excerpt(value)) if isinstance(value, str) and not is_pattern(value) else None
    broken = (key for key in (value if isinstance(value, dict) else ()) if not is_pattern(key))
    return next((Hit(pointer.child(site.at(keyword), key), value=excerpt(key)) for key in broken), None)


@kind("schema")
def cannot_validate(scan: Scan, rule: Rule) -> Iterator[Hit]:
    """Whatever else the validator refuses."""
    if _INVALIDITIES.isdisjoint([found.kind for found, _ in scan.hits]) and (error := fault_in(scan.schema)):
        yield Hit(error.pointer, cause=error.cause.rstrip("."))
