"""What a schema lets stand at one place of an answer, as far as reading a cell needs to know."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.walk import declared_types

Path = tuple[str | int, ...]

_MOST_PARTS = 200
_MOST_STEPS = 12
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def plain_name(name: str) -> str:
    """`First Name`, `first_name` and `firstName` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


class Shape:
    """All the subschemas that may apply at a place. With none, anything may stand there."""

    def __init__(self, schemas: Sequence[Any], references: References) -> None:
        self._references = references
        self._parts = list(self._gather(list(schemas)))
        self._below: dict[str | int, Shape] = {}

    @staticmethod
    def of(schema: Any) -> "Shape":
        return Shape([schema], References(schema))

    def _gather(self, pending: list[Any]) -> Iterator[dict[str, Any]]:
        seen: set[int] = set()
        for node in pending:
            if isinstance(node, dict) and id(node) not in seen and len(seen) < _MOST_PARTS:
                seen.add(id(node))
                yield node
                if target := self._references.resolve(node.get("$ref")):
                    pending.append(target[1])
                for keyword in ("allOf", "anyOf", "oneOf"):
                    pending += node[keyword] if isinstance(node.get(keyword), list) else []

    @cached_property
    def types(self) -> set[str]:
        found = {"object"} if self.fields else set()
        for node in self._parts:
            values = [node["const"]] if "const" in node else node.get("enum")
            found.update(declared_types(node), ["null"] if node.get("nullable") is True else [])
            found.update(_TYPES.get(type(value), "null") for value in (values if isinstance(values, list) else ()))
        return found

    @cached_property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(name for properties in self._holders("properties", dict) for name in properties))

    @property
    def is_date(self) -> bool:
        return any(node.get("format") == "date" for node in self._parts)

    def at(self, path: Path) -> "Shape":
        if not path:
            return self
        if path[0] not in self._below:
            self._below[path[0]] = Shape(self._schemas_at(path[0]), self._references)
        return self._below[path[0]].at(path[1:])

    def _schemas_at(self, step: str | int) -> list[Any]:
        if isinstance(step, int):
            listed = [*self._holders("prefixItems", list), *self._holders("items", list)]
            return [items[step] for items in listed if step < len(items)] or self._holders("items", dict)
        named = [properties[step] for properties in self._holders("properties", dict) if step in properties]
        return named or self._holders("additionalProperties", dict)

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
        return name if self._holders("additionalProperties", dict) and not self.fields and "." not in name else None

    def _holders(self, keyword: str, kind: type) -> list[Any]:
        return [node[keyword] for node in self._parts if isinstance(node.get(keyword), kind)]
