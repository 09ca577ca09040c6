"""A JavaScript expression -> the Zod schema that it builds."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from tree_sitter import Node

from schemalab.importers.sources.reading import Computed, Reading, brief
from schemalab.importers.sources.script.module import ScriptModule, part, parts, returned, unwrapped
from schemalab.importers.sources.script.values import key_of, value_of
from schemalab.importers.sources.script.zod.calls import Call
from schemalab.importers.sources.script.zod.constructors import construct
from schemalab.importers.sources.script.zod.methods import apply_method
from schemalab.importers.sources.script.zod.shapes import Member, Version, Zod
from schemalab.text.document import Origin

_IMPORTED_AS = re.compile(r"""(?:\bz as|\* as|import|const) +([\w$]+)[^;\n"']{0,80}["']zod[/"']""")
_OF_VERSION_3 = re.compile(
    r"""["']zod/v3["']|zod-to-json-schema|zodToJsonSchema|\b(?:required|invalid_type)_error\b|\berrorMap\b"""
    r"|\.(?:deepPartial|ip|cidr)\(|\bZodTypeDef\b|\bzod[ @]v?3\b",
    re.IGNORECASE,
)
_OF_VERSION_4 = re.compile(r"""["']zod/v4|\.toJSONSchema\(|\.meta\(|\bz\.(?:iso|int|email|uuid|url|strictObject)\b""")


def version_of(module: ScriptModule) -> Version:
    """4, unless the text shows signs of 3 alone."""
    return 3 if _OF_VERSION_3.search(module.text) and not _OF_VERSION_4.search(module.text) else 4


class Expressions:
    def __init__(self, module: ScriptModule, reading: Reading) -> None:
        self.module = module
        self.reading = reading
        self.version = version_of(module)
        self._namespaces = {"z", *_IMPORTED_AS.findall(module.text)}
        self._named: dict[int, Zod] = {}
        self._spread: dict[int, dict[str, Member]] = {}

    def is_zod(self, node: Node) -> bool:
        """Whether it is a chain of calls that starts at `z`, and that ends in a schema."""
        seen: set[int] = set()
        while node.id not in seen:
            seen.add(node.id)
            self.module.budget.spend(self.module.line(node := unwrapped(node)))
            if node.type == "identifier" and self.module.code(node) in self._namespaces:
                return len(seen) > 2
            name = self.module.code(part(node, "property"))
            if re.search("(?i)parse|JSONSchema", name) or (len(seen) == 1 and name in ("options", "enum", "shape")):
                return False
            node = part(node, "function") or part(node, "object") or self.module.assigned(node) or node
        return False

    def is_shape(self, node: Node) -> bool:
        """Whether it is a plain object of schemas, which an MCP server takes in place of `z.object`."""
        node = self.module.followed(node)
        return node.type == "object" and any(self.is_zod(part(each, "value") or each) for each in parts(node))

    def zod(self, node: Node) -> Zod:
        """What cannot be read accepts anything, and is listed."""
        node = unwrapped(node)
        self.module.budget.spend(self.module.line(node))
        try:
            if (value := self.module.assigned(node)) is not None:
                return self._bound(self.module.code(node), value)
            return self._called(node) if node.type == "call_expression" else self._selected(node)
        except Computed:
            self._unread(node, "the schema")
            return Zod("unread")

    def zods(self, node: Node) -> list[Zod]:
        """Of an array. Raises Computed."""
        node = self.module.followed(node)
        if self.module.code(part(node, "property")) == "options" and (owner := part(node, "object")):
            return list(self.zod(owner).parts)
        if node.type != "array":
            raise Computed
        spread = (
            self.zods(parts(item)[0]) if item.type == "spread_element" else [self.zod(item)] for item in parts(node)
        )
        return [each for items in spread for each in items]

    def members(self, written: Node) -> dict[str, Member]:
        """Of an object of schemas. Raises Computed."""
        node = self.module.followed(written)
        if self.module.code(part(node, "property")) == "shape" and (owner := part(node, "object")):
            if (holder := self.zod(owner)).kind != "object":
                raise Computed
            return dict(holder.members)
        if node.type != "object":
            raise Computed
        if node.id not in self._spread:
            self._spread[node.id] = {}
            with self.reading.at(self.module.code(written) if written.type == "identifier" else self.reading.field):
                self._spread[node.id] = dict(member for entry in parts(node) for member in self._members_in(entry))
        self.module.budget.spend(self.module.line(node), len(self._spread[node.id]))
        return self._spread[node.id]

    def value(self, node: Node) -> Any:
        """Also what an enum's schema knows of its values. Raises Computed."""
        followed = self.module.followed(node)
        owner, name = part(followed, "object"), self.module.code(part(followed, "property"))
        if owner and name == "options" and self.is_zod(owner):
            return list(self.zod(owner).values)
        if owner and self.module.code(part(owner, "property")) in ("enum", "Enum", "Values"):
            return name
        return value_of(self.module, node)

    def _unread(self, node: Node, noun: str) -> None:
        self.reading.unknown(self.module.line(node), f"{noun} {brief(self.module.code(node))}", is_type=True)

    def _bound(self, name: str, value: Node) -> Zod:
        if value.id not in self._named:
            self._named[value.id] = Zod("unread")  # only `lazy` or a getter may look back at it
            with self.reading.at(name):
                zod = self._named[value.id] = self.zod(value)
            zod.origin = zod.origin or Origin(name, self.module.span(value.parent or value), self.module.span(value))
        return self._named[value.id]

    def _called(self, node: Node) -> Zod:
        function, arguments = part(node, "function"), parts(part(node, "arguments"))
        owner, name = (part(function, "object"), part(function, "property")) if function else (None, None)
        if owner is None or name is None:
            raise Computed
        space, _, group = "".join(self.module.code(owner).split()).partition(".")
        if space in self._namespaces and group in ("", "iso", "coerce"):
            return construct(Call(self, name, arguments, group))
        return apply_method(self.zod(owner), Call(self, name, arguments))

    def _selected(self, node: Node) -> Zod:
        """Such as `User.shape.name`, `schemas.name` or `Users.element`."""
        owner, name = part(node, "object"), self.module.code(part(node, "property"))
        if owner is None:
            raise Computed
        if name == "element" and (array := self.zod(owner)).kind == "array":
            return array.inner
        if not (member := self.members(owner).get(name)):
            raise Computed
        return member.schema()

    def _members_in(self, entry: Node) -> Iterator[tuple[str, Member]]:
        try:
            if entry.type == "spread_element":
                yield from self.members(parts(entry)[0]).items()
                return
            key = key_of(self.module, part(entry, "key") or part(entry, "name") or entry)
        except Computed:
            self._unread(entry, "the fields of")
            return
        value, field = part(entry, "value") or returned(entry) or entry, f"{self.reading.field}.{key}"
        origin = Origin(field, self.module.span(entry), self.module.span(value))
        yield key, Member(cache(partial(self.zod_at, field, value)), origin)

    def zod_at(self, field: str, node: Node) -> Zod:
        with self.reading.at(field):
            return self.zod(node)
