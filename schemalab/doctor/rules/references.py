"""Kinds that look at `$ref`."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator

from schemalab.doctor.facts import Rule
from schemalab.doctor.rewrites import root_definition
from schemalab.doctor.scan import Hit, Scan, Site, kind
from schemalab.doctor.spelling import closest
from schemalab.schema.walk import DEFINITIONS, SAME_VALUE
from schemalab.text import pointer
from schemalab.text.jsontext import excerpt


@kind("keyword", "$ref")
def dangling_reference(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    reference = site.node[keyword]
    if not isinstance(reference, str) or scan.resolve(site.node, site.place):
        return None
    return Hit(site.at(keyword), value=excerpt(reference), hint=suggestion(scan, reference))


@kind("keyword", "$ref")
def indirect_reference(scan: Scan, site: Site, rule: Rule, keyword: str) -> Hit | None:
    """One that resolves, but is neither to a definition of the root nor among `values`."""
    reference = site.node[keyword]
    if reference in rule.values or root_definition(scan.schema, reference) or not scan.resolve(site.node, site.place):
        return None
    return Hit(site.at(keyword), value=excerpt(reference))


@kind("node", only_if=lambda outline: "$ref" in outline and len(outline) > 1)
def reference_sibling(scan: Scan, site: Site, rule: Rule) -> Iterator[Hit]:
    allowed = ("$ref",) if site.parent else ("$ref", "$schema", *DEFINITIONS)
    return (Hit(site.at(keyword), keyword=keyword) for keyword in site.node if keyword not in allowed)


@kind("schema")
def recursion(scan: Scan, rule: Rule) -> Iterator[Hit]:
    for site in closing_references(scan, lambda site: None if site.hidden else _target(scan, site)):
        hit = Hit(site.at("$ref"), value=excerpt(site.node["$ref"]))
        hit.site = site
        yield hit


@kind("schema")
def reference_loop(scan: Scan, rule: Rule) -> Iterator[Hit]:
    """Recursion that never steps into a property or an item."""
    for site in closing_references(scan, lambda site: _target(scan, site), SAME_VALUE):
        yield Hit(site.at("$ref"), value=excerpt(site.node["$ref"]))


def suggestion(scan: Scan, reference: str) -> str:
    if not scan.may_suggest():
        return ""
    sections = [(name, section) for name in DEFINITIONS if isinstance(section := scan.schema.get(name), dict)]
    known = {key: pointer.child(f"#/{name}", key) for name, section in sections for key in section}
    meant = closest(reference.rpartition("/")[2], known)
    return f" (did you mean {excerpt(known[meant])}?)" if meant else ""


def closing_references(
    scan: Scan, target_of: Callable[[Site], str | None], through: Container[str] | None = None
) -> list[Site]:
    """The references that close a cycle; without them there is none. `through` limits the keywords followed."""
    references = [(site, target) for site in scan.referring if (target := target_of(site)) is not None]
    if not references:
        return []
    targets = dict.fromkeys(["", *(target for _, target in references)])
    inside: dict[str, list[tuple[Site, str]]] = defaultdict(list)
    for site, target in references:
        holder: Site | None = site
        while holder:
            if holder.place in targets:
                inside[holder.place].append((site, target))
            goes_on = holder.held_by not in DEFINITIONS if through is None else holder.held_by in through
            holder = holder.parent if goes_on else None
    return _back_edges(targets, inside)


def _back_edges(starts: dict[str, None], edges: dict[str, list[tuple[Site, str]]]) -> list[Site]:
    is_open: dict[str, bool] = {}
    closing: dict[str, Site] = {}
    for start in starts:
        stack = [] if start in is_open else [(start, iter(edges[start]))]
        while stack:
            place, onward = stack[-1]
            is_open[place] = True
            for site, target in onward:
                if target not in is_open:
                    stack.append((target, iter(edges[target])))
                    break
                if is_open[target]:
                    closing[site.place] = site
            else:
                is_open[stack.pop()[0]] = False
    return list(closing.values())


def _target(scan: Scan, site: Site) -> str | None:
    found = scan.resolve(site.node, site.place)
    return found[0] if found else None
