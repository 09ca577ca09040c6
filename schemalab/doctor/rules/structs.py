"""Kinds for what a server loses or refuses when it reads a schema into structs (see ../structs.py)."""

from collections.abc import Iterator

from schemalab.doctor.facts import Rule
from schemalab.doctor.keywords import UNIONS
from schemalab.doctor.rules.rewritten import removal
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.doctor.structs import NESTED, field_for
from schemalab.text import pointer
from schemalab.text.jsontext import excerpt


@kind("any keyword")
def no_such_field(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    is_root = site.parent is None
    if scan.rewrite is None or not _is_struct(site) or (is_root and keyword in UNIONS):
        return None
    return None if field_for(keyword, scan.rewrite, is_root=is_root) else removal(site, rule, keyword)


@kind("keyword", *UNIONS)
def union_at_struct_root(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    return None if site.parent else removal(site, rule, keyword)


@kind("keyword", "$ref")
def target_not_kept(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """The reference stands in a part that is kept whole, but what it names does not."""
    if scan.rewrite is None or _is_struct(site):
        return None
    found = scan.resolve(site.node, site.place)
    if found and all(field_for(step, scan.rewrite, is_root=True) for step in pointer.split(found[0])[:1]):
        return None
    return Hit(site.at(keyword), lost=[site.at(keyword)], value=excerpt(site.node[keyword]))


@kind("boolean")
def boolean_for_struct(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if site.parent and _is_struct(site):
        yield Hit(site.place, value=excerpt(site.node))


@kind("root")
def type_list_at_root(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    if isinstance(site.node, dict) and isinstance(site.node.get("type"), list):
        yield Hit(site.at("type"))


def _is_struct(site: Site) -> bool:
    while site.parent and site.held_by in NESTED:
        site = site.parent
    return site.parent is None
