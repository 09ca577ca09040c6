"""What a schema lets stand at one place of an answer, as far as reading a cell needs to know."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from schemalab.compare.subschemas import Node, field_names, members_named, options_of, parts_of
from schemalab.doctor.keywords import type_of
from schemalab.schema.refs import References
from schemalab.schema.walk import declared_types

Path = tuple[str | int, ...]

_MOST_STEPS = 12


def plain_name(name: str) -> str:
    """`First Name`, `first_name` and `firstName` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


class Shape:
    """All the subschemas that may apply at a place. With none, anything may stand there."""

    def __init__(self, nodes: Iterable[Node], references: References) -> None:
        self._references = references
        self._parts = parts_of(nodes, references)
        self._below: dict[str | int, Shape] = {}

    @staticmethod
    def of(schema: Any) -> "Shape":
        return Shape([("", schema)], References(schema))

    @cached_property
    def types(self) -> set[str]:
        found = {"object"} if self.fields else set()
        for _, node in self._parts:
            found.update(declared_types(node), ["null"] if node.get("nullable") is True else [])
            found.update(map(type_of, options_of(node) or ()))
        return found

    @cached_property
    def fields(self) -> list[str]:
        return field_names(self._parts)

    @property
    def is_date(self) -> bool:
        return any(node.get("format") == "date" for _, node in self._parts)

    def at(self, path: Path) -> "Shape":
        if not path:
            return self
        if path[0] not in self._below:
            self._below[path[0]] = Shape(self._nodes_at(path[0]), self._references)
        return self._below[path[0]].at(path[1:])

    def _nodes_at(self, step: str | int) -> list[Node]:
        if isinstance(step, str):
            return members_named(step, self._parts) or self._held("additionalProperties", dict)
        listed = [*self._held("prefixItems", list), *self._held("items", list)]
        return [(f"{at}/{step}", items[step]) for at, items in listed if step < len(items)] or self._held("items", dict)

    def find(self, name: str) -> Path | None:
        """The place that a column's name, such as `Address.City` or `lines[0].sku`, stands for."""
        steps = re.findall(r"[^.\[\]/]+", name)
        if name in self.fields:
            return (name,)
        return self._find(steps) if 0 < len(steps) <= _MOST_STEPS else None

    def _find(self, steps: list[str]) -> Path | None:
        if not steps:
            return ()
        for count in range(len(steps), 0, -1):  # a field's own name may hold a dot
            step = self._step(".".join(steps[:count]).strip())
            if step is not None and (rest := self.at((step,))._find(steps[count:])) is not None:
                return (step, *rest)
        return None

    def _step(self, name: str) -> str | int | None:
        if name in self.fields:
            return name
        if "array" in self.types and re.fullmatch(r"[0-9]{1,3}", name):
            return int(name)
        alike = [field for field in self.fields if plain_name(field) == plain_name(name) != ""]
        if len(alike) == 1:
            return alike[0]
        return name if self._held("additionalProperties", dict) and not self.fields and "." not in name else None

    def _held(self, keyword: str, kind: type) -> list[Node]:
        return [(f"{at}/{keyword}", node[keyword]) for at, node in self._parts if isinstance(node.get(keyword), kind)]
