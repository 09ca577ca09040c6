"""One walk over a schema, calling each rule only where its keyword stands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, TypeVar

from schemalab import pointer
from schemalab.doctor.facts import Rewrite, Rule, Situation, common_rules, provider_rules, rewrite_for
from schemalab.doctor.keywords import members_of
from schemalab.doctor.rewrites import Inliner
from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS, children

Scope = Literal["root", "keyword", "any keyword", "node", "boolean", "schema"]
_Check = Callable[..., Any]
_Function = TypeVar("_Function", bound=_Check)
_MAX_CONJUNCTS = 32


@dataclass(slots=True)
class Site:
    """A subschema. It is `hidden` inside a keyword that the provider drops or refuses: only common rules look there."""

    node: Any
    place: str
    held_by: str = ""
    parent: "Site | None" = None
    hidden: bool = False

    def at(self, keyword: str) -> str:
        return pointer.child(self.place, keyword)


class Hit:
    """A place where a rule holds. `lost` are the keywords that stop being enforced; `fields` fill in its sentences."""

    __slots__ = ("fields", "fixable", "hides", "lost", "pointer", "site")

    def __init__(self, place: str, *, lost: Iterable[str] = (), hides: bool = False, **fields: object) -> None:
        self.pointer = place
        self.lost = tuple(lost)
        self.hides = hides
        self.fields = fields
        self.fixable = True
        self.site: Site | None = None  # the subschema that a fix starts from


@dataclass(frozen=True)
class Kind:
    scope: Scope
    check: _Check
    keywords: tuple[str, ...]


KINDS: dict[str, Kind] = {}


def kind(scope: Scope, *keywords: str) -> Callable[[_Function], _Function]:
    """Register a kind of rule under its function's name. What it is called with, and gives, depends on `scope`:

    keyword      (scan, site, rule, keyword) -> Hit | None, for `keywords` or else those of the rule
    any keyword  the same, for every keyword but those
    root, node, boolean  (scan, site, rule) -> Hits
    schema       (scan, rule) -> Hits, once, after the walk
    """

    def register(check: _Function) -> _Function:
        KINDS[check.__name__] = Kind(scope, check, keywords)
        return check

    return register


_Entry = tuple[_Check, Rule]


@dataclass
class _Index:
    by_scope: dict[str, list[_Entry]] = field(default_factory=lambda: defaultdict(list))
    by_keyword: dict[str, list[_Entry]] = field(default_factory=dict)
    for_others: list[_Entry] = field(default_factory=list)


@cache
def _index(situation: Situation, hidden: bool) -> _Index:
    index = _Index()
    rules = common_rules(situation) + (() if hidden else provider_rules(situation))
    known = [(KINDS[rule.kind], rule) for rule in rules if rule.kind in KINDS]
    for found, rule in known:
        index.by_scope[found.scope].append((found.check, rule))
        index.by_keyword |= {keyword: [] for keyword in found.keywords or rule.keywords}
    for keyword, entries in index.by_keyword.items():
        for found, rule in known:
            if found.scope == ("keyword" if keyword in (found.keywords or rule.keywords) else "any keyword"):
                entries.append((found.check, rule))
    index.for_others = index.by_scope["any keyword"]
    return index


class Scan:
    """The rules' view of one schema."""

    def __init__(self, schema: Any, situation: Situation) -> None:
        self.schema = schema
        self.situation = situation
        self.rewrite: Rewrite | None = rewrite_for(situation)
        self.sites: list[Site] = []  # of objects, in written order
        self.hits: list[tuple[Rule, Hit]] = []
        self._references = References(schema)
        self._resolved: dict[str, tuple[str, Any] | None] = {}
        self._indexes = (_index(situation, False), _index(situation, True))

    def run(self, *, for_fixing: bool = False) -> list[tuple[Rule, Hit]]:
        pending = [Site(self.schema, "")]
        self._apply("root", pending[0])
        while pending:
            site = pending.pop()
            if isinstance(site.node, dict):
                pending += reversed(self._visit(site))
            else:
                self._apply("boolean", site)
        for check, rule in self._indexes[0].by_scope["schema"]:
            if rule.remedy or not for_fixing:
                self.hits += [(rule, hit) for hit in check(self, rule)]
        found = {rule.id for rule, _ in self.hits}
        return [
            (rule, hit)
            for rule, hit in self.hits
            if found.issuperset(rule.only_with) and found.isdisjoint(rule.only_without)
        ]

    def visible(self) -> Iterator[Site]:
        return (site for site in self.sites if not site.hidden)

    def resolve(self, node: dict[str, Any], place: str) -> tuple[str, Any] | None:
        """(pointer, subschema) that the node's `$ref` names."""
        if place not in self._resolved:
            self._resolved[place] = self._references.resolve(node.get("$ref"), place)
        return self._resolved[place]

    def conjuncts(self, node: Any, place: str) -> dict[str, dict[str, Any]]:
        """By pointer, the node and the first few that it takes on through `$ref` and `allOf`."""
        found: dict[str, dict[str, Any]] = {}
        pending = [(place, node)]
        while pending and len(found) < _MAX_CONJUNCTS:
            place, node = pending.pop()
            if isinstance(node, dict) and place not in found:
                found[place] = node
                members = members_of(node, "allOf")[:_MAX_CONJUNCTS]
                pending += [(f"{place}/allOf/{index}", member) for index, member in enumerate(members)]
                if "$ref" in node and (target := self.resolve(node, place)):
                    pending.append(target)
        return found

    @cached_property
    def inliner(self) -> Inliner | None:
        inlines = self.rewrite and self.rewrite.kind == "inline" and isinstance(self.schema, dict)
        return Inliner(self.schema, self.rewrite) if self.rewrite and inlines else None

    @cached_property
    def _inlined(self) -> set[str]:
        return {place for level in self.inliner.reached() for place in level} if self.inliner else set()

    def _apply(self, scope: Scope, site: Site) -> None:
        for check, rule in self._indexes[site.hidden].by_scope[scope]:
            for hit in check(self, site, rule):
                hit.site = site
                self.hits.append((rule, hit))

    def _visit(self, site: Site) -> list[Site]:
        self.sites.append(site)
        index = self._indexes[site.hidden]
        hiding = set()
        for keyword in site.node:
            for check, rule in index.by_keyword.get(keyword, index.for_others):
                if hit := check(self, site, rule, keyword):
                    hit.site = site
                    hit.fields.setdefault("keyword", keyword)
                    if keyword == "$ref" and not self.resolve(site.node, site.place):
                        hit.fixable = False
                    self.hits.append((rule, hit))
                    if hit.hides:
                        hiding.add(keyword)
        self._apply("node", site)
        return [
            Site(node, place, keyword, site, site.hidden or keyword in hiding or self._is_unused(keyword, place))
            for keyword, place, node in children(site.node, site.place)
        ]

    def _is_unused(self, keyword: str, place: str) -> bool:
        return keyword in DEFINITIONS and self.inliner is not None and place not in self._inlined
