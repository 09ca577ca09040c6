"""Kinds for what is not valid JSON Schema, or is not what its author meant."""

from collections.abc import Iterator
from functools import lru_cache

from schemalab import pointer
from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import CONSTRAINTS, KNOWN, TAKES, TYPES
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.doctor.spelling import meant_keyword, meant_type
from schemalab.jsontext import excerpt
from schemalab.schema.validation import SchemaError, Validator
from schemalab.schema.walk import HOLDS_LIST, HOLDS_MAP, declared_types, is_schema

_INVALIDITIES = ("not_a_schema", "wrong_value", "unknown_type", "broken_pattern", "dangling_reference")


@kind("root")
def not_a_schema(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if not is_schema(site.node):
        yield Hit("", value=excerpt(site.node, 40))


@kind("keyword", *TAKES)
def wrong_value(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    wanted, fits = TAKES[keyword]
    value, place = site.node[keyword], site.at(keyword)
    if fits(value) or (keyword == "required" and isinstance(value, bool)):
        return None
    if (keyword in HOLDS_MAP and isinstance(value, dict)) or (keyword in HOLDS_LIST and isinstance(value, list)):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            if not is_schema(member):
                return Hit(pointer.child(place, key), value=excerpt(member, 40), wanted="a schema here")
    return Hit(place, value=excerpt(value, 40), wanted=wanted)


@kind("keyword", "type")
def unknown_type(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    for name in declared_types(site.node):
        if name not in TYPES:
            meant = meant_type(name)
            hint = f'did you mean "{meant}"?' if meant else f"the types are {', '.join(TYPES)}."
            hit = Hit(site.at(keyword), value=excerpt(name, 40), hint=hint)
            hit.fixable = meant is not None
            return hit
    return None


@kind("any keyword", *KNOWN)
def misspelt_keyword(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """A note takes the harmless misspellings; any other effect takes those of constraints."""
    meant = meant_keyword(keyword, site.node)
    is_ours = meant is not None and (meant in CONSTRAINTS) == (rule.effect != "note")
    return Hit(site.at(keyword), meant=meant) if is_ours else None


@kind("keyword", "pattern")
def broken_pattern(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    value = site.node[keyword]
    return Hit(site.at(keyword), value=excerpt(value)) if isinstance(value, str) and not _compiles(value) else None


@kind("schema")
def cannot_validate(scan: Scan, rule: Rule) -> Iterator[Hit]:
    """Whatever else the validator refuses."""
    try:
        Validator(scan.schema)
    except SchemaError as error:
        if not any(found.kind in _INVALIDITIES for found, _ in scan.hits):
            yield Hit(error.pointer, cause=error.cause.rstrip("."))


@lru_cache(maxsize=1024)
def _compiles(pattern: str) -> bool:
    try:
        Validator({"pattern": pattern})
    except SchemaError:
        return False
    return True
