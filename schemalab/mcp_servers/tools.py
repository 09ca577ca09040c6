"""A server's tools, and their names beside other tools."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

_FOR_THE_MODEL = ("name", "description", "inputSchema")


@dataclass(frozen=True)
class ServerTool:
    written: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.written["name"])

    @property
    def is_read_only(self) -> bool:
        annotations = self.written.get("annotations")
        return isinstance(annotations, dict) and annotations.get("readOnlyHint") is True

    @property
    def output_schema(self) -> Any:
        return self.written.get("outputSchema")

    def definition(self, name: str) -> dict[str, Any]:
        """What a model is told of it, under this name."""
        return {key: self.written[key] for key in _FOR_THE_MODEL if self.written.get(key) is not None} | {"name": name}


def qualified(server: str, tool: str) -> str:
    """A name that every provider takes: it starts with a letter, and has letters, digits and underscores."""
    prefix = re.sub(r"[^A-Za-z0-9]+", "_", server).strip("_")[:24]
    return f"{prefix if prefix[:1].isalpha() else f'mcp_{prefix}'}__{tool}"


def free_name(server: str, tool: str, taken: Container[str]) -> str:
    """The tool's own name, unless another tool has that."""
    name, number = qualified(server, tool) if tool in taken else tool, 1
    while name in taken:
        number += 1
        name = f"{qualified(server, tool)}_{number}"
    return name
