"""One call in a chain of Zod, and its arguments."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from tree_sitter import Node

from schemalab.importers.sources.reading import Computed
from schemalab.importers.sources.script.module import part, parts, returned
from schemalab.importers.sources.script.zod.shapes import Member, Zod

if TYPE_CHECKING:
    from schemalab.importers.sources.script.zod.expressions import Expressions


class Call:
    """Each reader of an argument raises Computed where that is missing, or cannot be known."""

    def __init__(self, reader: "Expressions", name: Node, arguments: list[Node], group: str = "") -> None:
        self.name = reader.module.code(name)
        self.group = group  # as in `z.iso.date()`
        self.count = len(arguments)
        self.version = reader.version
        self._reader = reader
        self._name = name
        self._arguments = arguments

    def zod(self, index: int = 0) -> Zod:
        return self._reader.zod(self._argument(index))

    def zods(self, index: int = 0) -> tuple[Zod, ...]:
        return tuple(self._reader.zods(self._argument(index)))

    def members(self) -> dict[str, Member]:
        return self._reader.members(self._argument(0)) if self.count else {}

    def later(self) -> Callable[[], Zod]:
        if (body := returned(self._reader.module.followed(self._argument(0)))) is None:
            raise Computed
        return cache(partial(self._reader.zod_at, self._reader.reading.field, body))

    def value(self, *types: type) -> Any:
        """Of the first argument, or of what it returns."""
        node = self._argument(0)
        value = self._reader.value(returned(node) or node)
        if types and type(value) not in types:
            raise Computed
        return value

    def options(self, *names: str) -> dict[str, Any]:
        """From the object that ends the arguments. Its other entries, such as messages, may well be computed."""
        module = self._reader.module
        last = module.followed(self._arguments[-1]) if self.count else None
        pairs = [entry for entry in parts(last) if entry.type == "pair"] if last and last.type == "object" else []
        named = {module.code(part(pair, "key")): part(pair, "value") for pair in pairs}
        return {name: self._reader.value(node) for name, node in named.items() if name in names and node}

    def pattern(self) -> str:
        module = self._reader.module
        node = module.followed(self._argument(0))
        if node.type == "regex":
            if set(flags := module.code(part(node, "flags"))) & set("ims"):
                self._reader.reading.unknown(module.line(node), f"the flags `{flags}`, which no `pattern` can hold")
            return module.code(part(node, "pattern"))
        arguments = parts(part(node, "arguments"))
        if module.code(part(node, "constructor")) != "RegExp" or len(arguments) != 1:
            raise Computed
        return str(self._reader.value(arguments[0])).replace("\\/", "/").replace("/", "\\/")

    def unread(self, noun: str, *, is_rule: bool = True, stops_library: bool = False) -> None:
        spelt = f"{self.name}({'…' * bool(self.count)})"
        line = self._reader.module.line(self._name)
        self._reader.reading.unknown(line, f"{noun} `{spelt}`", is_rule=is_rule, stops_library=stops_library)

    def _argument(self, index: int) -> Node:
        if index >= self.count:
            raise Computed
        return self._arguments[index]
