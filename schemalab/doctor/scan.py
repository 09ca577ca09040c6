"""One walk over a schema, calling each rule only where its keyword stands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, TypeVar

from msgspec import Struct

from schemalab.doctor.facts import Rewrite, Rule, Situation
from schemalab.doctor.keywords import members_of, properties_of, required_of
from schemalab.doctor.rewrites import Inliner
from schemalab.doctor.rulebook import common_rules, provider_rules, rewrite_for
from schemalab.schema import worktime
from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS, HOLDERS, children, declared_types
from schemalab.text import pointer

Scope = Literal["root", "keyword", "any keyword", "node", "boolean", "schema"]
_Check = Callable[..., Any]
_Function = TypeVar("_Function", bound=_Check)
_MAX_CONJUNCTS = 32
_MAX_SUGGESTIONS = 20


class Site(Struct, gc=False):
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

    __slots__ = ("fields", "fixable", "hides", "lost", "mend", "pointer", "site")

    def __init__(self, place: str, *, lost: Iterable[str] = (), hides: bool = False, **fields: Any) -> None:
        self.pointer = place
        self.lost = tuple(lost)
        self.hides = hides
        self.fields = fields
        self.fixable = True
        self.mend: Callable[[], object] | None = None  # edits the body that a rule about a request looked at
        self.site: Site | None = None  # the subschema that a fix starts from


class Kind(Struct, frozen=True):
    scope: Scope
    check: _Check
    keywords: tuple[str, ...]
    only_if: Callable[..., object] | None


KINDS: dict[str, Kind] = {}


def kind(
    scope: Scope, *keywords: str, only_if: Callable[..., object] | None = None
) -> Callable[[_Function], _Function]:
    """Register a kind of rule under its function's name. What it is called with, and gives, depends on `scope`:

    keyword      (scan, site, rule, keyword) -> Hit | None, for `keywords` or else those of the rule
    any keyword  the same, for every keyword but those
    root, node, boolean  (scan, site, rule) -> Hits
    schema       (scan, rule) -> Hits, once, after the walk

    The function is called only where `only_if` holds, which is far quicker than a test inside it. That gets
    (outline, keyword), or for a node the outline alone: the node with every value but its `type` emptied.
    """

    def register(check: _Function) -> _Function:
        KINDS[check.__name__] = Kind(scope, check, keywords, only_if)
        return check

    return register


class _Rules:
    """The rules of one situation, by where they look."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._known = [(KINDS[rule.kind], rule) for rule in rules if rule.kind in KINDS]
        self.by_scope: dict[str, list[tuple[Kind, Rule]]] = defaultdict(list)
        for found, rule in self._known:
            self.by_scope[found.scope].append((found, rule))
        named = {keyword for found, rule in self._known for keyword in found.keywords or rule.keywords}
        self.by_keyword = {keyword: self._looking_at(keyword) for keyword in named}

    def _looking_at(self, keyword: str) -> list[tuple[Kind, Rule]]:
        return [
            (found, rule)
            for found, rule in self._known
            if found.scope == ("keyword" if keyword in (found.keywords or rule.keywords) else "any keyword")
        ]


@cache
def _rules(situation: Situation, hidden: bool) -> _Rules:
    return _Rules(common_rules(situation) + (() if hidden else provider_rules(situation)))


@lru_cache(maxsize=8192)
def _calls(
    rules: _Rules, declared: str | tuple[str, ...], keywords: tuple[str, ...], *classes: type
) -> list[tuple[_Check, Rule, str | None]]:
    """What to call on every node with this outline: a check, its rule and, unless it takes the node, a keyword."""
    outline = {keyword: empty() for keyword, empty in zip(keywords, classes, strict=True)}
    if declared:
        outline["type"] = declared if isinstance(declared, str) else list(declared)
    calls: list[tuple[_Check, Rule, str | None]] = []
    for keyword in keywords:
        for found, rule in rules.by_keyword.get(keyword, rules.by_scope["any keyword"]):
            if found.only_if is None or found.only_if(outline, keyword):
                calls.append((found.check, rule, keyword))
    for found, rule in rules.by_scope["node"]:
        if found.only_if is None or found.only_if(outline):
            calls.append((found.check, rule, None))
    return calls


class Scan:
    """The rules' view of one schema."""

    def __init__(self, schema: Any, situation: Situation) -> None:
        self.schema = schema
        self.situation = situation
        self.rewrite: Rewrite | None = rewrite_for(situation)
        self.sites: list[Site] = []  # of objects, in written order
        self.hits: list[tuple[Rule, Hit]] = []
        self._suggested = 0
        self._references = References(schema)
        self._resolved: dict[str, tuple[str, Any] | None] = {}
        self._rules = (_rules(situation, False), _rules(situation, True))  # by whether a site is hidden

    def run(self, *, for_fixing: bool = False) -> list[tuple[Rule, Hit]]:
        pending = [Site(self.schema, "")]
        self._apply("root", pending[0])
        if no_schema := [(rule, hit) for rule, hit in self.hits if rule.kind == "not_a_schema"]:
            return no_schema  # what the other rules would say, or mend, holds only of a schema
        while pending:
            worktime.check()
            site = pending.pop()
            if isinstance(site.node, dict):
                self._visit(site, pending)
            else:
                self._apply("boolean", site)
        for found, rule in self._rules[False].by_scope["schema"]:
            if rule.remedy or not for_fixing:
                for hit in found.check(self, rule):
                    self.hits.append((rule, hit))
        ids = {rule.id for rule, _ in self.hits}
        return [
            (rule, hit)
            for rule, hit in self.hits
            if ids.issuperset(rule.only_with) and ids.isdisjoint(rule.only_without)
        ]

    def visible(self) -> Iterator[Site]:
        return (site for site in self.sites if not site.hidden)

    @cached_property
    def referring(self) -> list[Site]:
        """The sites with a `$ref`, once the walk is over."""
        return [site for site in self.sites if "$ref" in site.node]

    def may_suggest(self) -> bool:
        """Looking for the name that was meant is slow, so only the first few faults get it."""
        self._suggested += 1
        return self._suggested <= _MAX_SUGGESTIONS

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
    def needed(self) -> set[str]:
        """The subschemas that every answer has to satisfy."""
        needed: set[str] = set()
        pending = [("", self.schema)]
        for place, node in pending:
            if place not in needed and isinstance(node, dict):
                needed.add(place)
                pending += self.conjuncts(node, place).items()
                if node.get("type", "object") == "object":
                    fields = properties_of(node)
                    pending += [
                        (pointer.child(f"{place}/properties", key), fields.get(key)) for key in required_of(node)
                    ]
        return needed

    @cached_property
    def inliner(self) -> Inliner | None:
        inlines = self.rewrite and self.rewrite.kind == "inline" and isinstance(self.schema, dict)
        return Inliner(self.schema, self.rewrite) if self.rewrite and inlines else None

    @cached_property
    def _inlined(self) -> set[str]:
        return {place for level in self.inliner.reached for place in level} if self.inliner else set()

    def _apply(self, scope: Scope, site: Site) -> None:
        for found, rule in self._rules[site.hidden].by_scope[scope]:
            for hit in found.check(self, site, rule):
                hit.site = site
                self.hits.append((rule, hit))

    def _visit(self, site: Site, pending: list[Site]) -> None:
        self.sites.append(site)
        node = site.node
        hiding: tuple[str, ...] = ()
        if type(declared := node.get("type", ())) not in (str, tuple):
            declared = tuple(declared_types(node))
        for check, rule, keyword in _calls(self._rules[site.hidden], declared, tuple(node), *map(type, node.values())):
            if keyword is None:
                for hit in check(self, site, rule):
                    hit.site = site
                    self.hits.append((rule, hit))
            elif hit := check(self, site, rule, keyword):
                hit.site = site
                hit.fields.setdefault("keyword", keyword)
                if keyword == "$ref" and not self.resolve(node, site.place):
                    hit.fixable = False
                self.hits.append((rule, hit))
                if hit.hides and keyword in HOLDERS:
                    hiding += (keyword,)
        if HOLDERS.isdisjoint(node):
            return
        for keyword, place, sub in reversed(children(node, site.place)):
            hidden = site.hidden or keyword in hiding or (keyword in DEFINITIONS and self._is_unused(place))
            pending.append(Site(sub, place, keyword, site, hidden))

    def _is_unused(self, definition: str) -> bool:
        return self.inliner is not None and definition not in self._inlined
