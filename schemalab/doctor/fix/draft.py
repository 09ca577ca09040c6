"""A schema being fixed: editable nodes that remember where they came from and how answers map back."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from schemalab.doctor.facts import Situation
from schemalab.doctor.keywords import members_of
from schemalab.doctor.rewrites import root_definition
from schemalab.doctor.scan import Site
from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS, children, map_children, walk
from schemalab.text import pointer

Meaning = Literal["keeps", "widens", "narrows", "reshapes"]
ROOT_ONLY = ("$schema", "$id", "id", "$anchor", "$dynamicAnchor", *DEFINITIONS)
_SPARE_NODES = 8_000  # how much inlining and distributing may add
_MAX_OPENED = 48


@dataclass(frozen=True)
class Shape:
    """How an answer to a node differs from an answer to the schema as written."""

    form: Literal["", "json", "pairs", "wrapped"] = ""
    encodes: tuple[str, ...] = ()  # the types inside a JSON string; none means any
    extras: str = ""  # the property that holds the undeclared ones, as pairs
    absent: set[str] = field(default_factory=set)  # properties where null stands for absence
    renamed: dict[str, str] = field(default_factory=dict)  # new name -> old


class Node(dict[str, Any]):
    def __init__(self, content: Any = (), origin: str = "", opened: tuple[str, ...] = ()) -> None:
        super().__init__(content)
        self.origin = origin  # its pointer in the schema as written
        self.opened = opened  # the definitions that were inlined on the way to it
        self.shape = Shape()

    def kin(self, content: Any = ()) -> "Node":
        """A new node that stands in for this one or a part of it."""
        return Node(content, self.origin, self.opened)

    def become(self, content: dict[str, Any]) -> None:
        content = dict(content)
        self.clear()
        self.update(content)

    def swap(self, keywords: Iterable[str], content: dict[str, Any]) -> None:
        """Put `content` where the first of `keywords` stands. A keyword that is here already keeps its place."""
        leaving = set(keywords)
        swapped: dict[str, Any] = {}
        arriving = {key: value for key, value in content.items() if key not in self or key in leaving}
        for key, value in self.items():
            swapped |= arriving if key in leaving else {key: value}
        self.become(swapped | content)

    def split_off(self, staying: Iterable[str]) -> "Node":
        """Move all but `staying` to a new node, which takes the shape along."""
        inner = self.kin({key: value for key, value in self.items() if key not in staying})
        self.become({key: value for key, value in self.items() if key not in inner})
        inner.shape, self.shape = self.shape, Shape()
        return inner


class Outcome(NamedTuple):
    summary: str
    meaning: Meaning
    also: "tuple[str, Meaning] | None" = None  # a side effect in another direction


class Draft:
    def __init__(self, schema: Any, situation: Situation) -> None:
        self.written = schema
        self.root = editable(schema)
        self.situation = situation
        self._room = _SPARE_NODES + 2 * _weight(schema)
        self._copied = 0
        self._inlined: set[str] = set()
        self._too_large: set[str] = set()

    def has_room(self, schemas: Iterable[Any], times: int = 1) -> bool:
        return self._copied < self._room and self._copied + times * sum(map(_weight, schemas)) <= self._room

    def copy(self, schema: Any, opened: tuple[str, ...] = ()) -> Any:
        """Identifiers and definitions stay with the original."""
        if not isinstance(schema, dict):
            return schema
        self._copied += _own_weight(schema)
        content = {key: value for key, value in schema.items() if key not in ROOT_ONLY}
        copy = _node(map_children(content, lambda sub: self.copy(sub, opened)), "")
        if isinstance(schema, Node):
            shape = schema.shape
            copy.origin, copy.shape = schema.origin, replace(shape, absent={*shape.absent}, renamed={**shape.renamed})
        copy.opened = opened + tuple(place for place in getattr(schema, "opened", ()) if place not in opened)
        return copy

    def target(self, node: Any) -> tuple[str, Any] | None:
        """What a node's `$ref` names, once `settle_references` has run."""
        reference = node.get("$ref") if isinstance(node, dict) else None
        return ("", self.root) if reference == "#" else root_definition(self.root, reference)

    def open(self, node: Node, *, repeats: int = 0) -> Any:
        """A copy of the node's definition; None where that would not end, or would make the schema too large."""
        found = self.target(node)
        if found is None or len(node.opened) >= _MAX_OPENED or found[0] in self._too_large:
            return None
        if not self.has_room([found[1]]):
            self._too_large.add(found[0])
            return None
        if node.opened.count(found[0]) > (repeats if self._copied < _SPARE_NODES // 40 else 0):
            return None
        self._inlined.add(found[0])
        return self.copy(found[1], (*node.opened, found[0]))

    def settle_references(self, *, root_too: bool = False) -> list[Node]:
        """Point every reference at a root definition, which no edit moves. Gives the nodes that changed."""
        references = References(self.root)
        section = "definitions" if "definitions" in self.root and "$defs" not in self.root else "$defs"
        if not isinstance(taken := self.root.get(section, {}), dict):
            return []
        names: dict[str, str] = {}
        namer = Namer(taken)
        added: dict[str, Any] = {}
        changes = []
        pending = list(walk(self.root))
        for place, node in pending:
            found = references.resolve(node.get("$ref"), place) if isinstance(node, dict) else None
            if found is None:
                continue
            path = pointer.split(target := found[0])
            if (len(path) == 2 and path[0] in DEFINITIONS) or not (path or root_too):
                reference = f"#{quote(target, safe='/$~')}"
            else:
                if target not in names:
                    names[target] = namer.unused(_definition_name(path))
                    # A reference may point into data, which must not end up shared with the definition.
                    source = found[1] if isinstance(found[1], Node) else editable(deepcopy(found[1]), target)
                    added[names[target]] = self.copy(source)
                    pending += walk(added[names[target]], target)
                reference = f"#/{section}/{names[target]}"
            if target in names or (self.target(node) or (None,))[0] != target:
                changes.append((node, reference))
        for node, reference in changes:
            node["$ref"] = reference
        if added:
            self.root[section] = taken | added
        if any(isinstance(node, dict) and "$ref" in node for _, node in pending):
            _drop_inner_addresses(pending)
        return [node for node, _ in changes]

    def prune(self) -> None:
        """Remove the definitions that were inlined and are no longer referred to."""
        if not self._inlined or not isinstance(self.root, dict):
            return
        unused = set(self._inlined) - {""}
        pending = [(place, sub) for _, place, sub in children(self.root) if place not in unused]
        pending.append(("", {"$ref": self.root.get("$ref")}))
        for _, schema in pending:
            for _, node in walk(schema):
                if (found := self.target(node)) and found[0] in unused:
                    unused.remove(found[0])
                    pending.append(found)
        for place in unused:
            section, name = pointer.split(place)
            del self.root[section][name]
            if not self.root[section]:
                del self.root[section]
        self._inlined -= unused


@dataclass(frozen=True)
class Edit:
    """What a remedy is asked to mend."""

    draft: Draft
    site: Site
    keyword: str = ""
    name: str = ""  # of a property, or the keyword that a misspelt one stands for
    flagged: Container[str] = ()  # every keyword of the node that has a finding
    names: Sequence[str] = ()  # every `name` that this remedy is asked to mend on the node

    @property
    def node(self) -> Node:
        node: Node = self.site.node
        return node

    @property
    def is_root(self) -> bool:
        return self.site.parent is None


Remedy = Callable[[Edit], Outcome | None]
REMEDIES: dict[str, tuple[int, Remedy]] = {}
# In this order: what a later stage sees is final, so that a reshaped node is never merged with another.
SPELLING, REFERENCES, MERGING, STRUCTURE, TYPING, CLOSING, KEYWORDS, REQUIRING = range(8)


def remedy(stage: int) -> Callable[[Remedy], Remedy]:
    """Register a remedy under its function's name. It gives None, and changes nothing, where it does not apply."""

    def register(function: Remedy) -> Remedy:
        REMEDIES[function.__name__] = (stage, function)
        return function

    return register


def editable(schema: Any, place: str = "") -> Any:
    if not isinstance(schema, dict):
        return schema
    places = (below for _, below, _ in children(schema, place))
    return _node(map_children(schema, lambda sub: editable(sub, next(places))), place)


def plain(schema: Any) -> Any:
    return map_children(schema, plain) if isinstance(schema, dict) else schema


class Namer:
    """Gives names that are not taken, by numbering."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._last_number = dict.fromkeys(taken, 1)

    def unused(self, name: str) -> str:
        candidate = name
        while candidate in self._last_number:
            self._last_number[name] += 1
            candidate = f"{name}_{self._last_number[name]}"
        self._last_number[candidate] = 1
        return candidate


def _node(content: dict[str, Any], origin: str) -> Node:
    if isinstance(content.get("required"), list):
        content["required"] = list(content["required"])
    return Node(content, origin)


def _own_weight(node: Any) -> int:
    described = len(text) if isinstance(node, dict) and isinstance(text := node.get("description"), str) else 0
    return 1 + len(members_of(node, "enum")) // 8 + described // 200


def _weight(schema: Any) -> int:
    return sum(_own_weight(node) for _, node in walk(schema))


def _definition_name(path: list[str]) -> str:
    words = [word for word in path if word not in ("properties", "items", *DEFINITIONS) and not word.isdigit()]
    return re.sub(r"[^A-Za-z0-9_-]", "_", "_".join(words[-2:])) or ("Part" if path else "Root")


def _drop_inner_addresses(nodes: list[tuple[str, Any]]) -> None:
    """An inner `$id` would change what "#/..." means beneath it."""
    for place, node in nodes:
        for keyword in ("$id", "id"):
            if place and isinstance(node, dict) and isinstance(node.get(keyword), str) and node[keyword][:1] != "#":
                del node[keyword]
