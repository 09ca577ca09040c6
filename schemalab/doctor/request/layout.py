"""Where a request keeps its output format, tools and history, in whichever spelling it has them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Output
from schemalab.conversation.tools import Tool, read_tool
from schemalab.providers import Target
from schemalab.wire.shapes import as_object
from schemalab.wire.spelling import read_output

FORMAT_PLACES: dict[Endpoint, str] = {
    "chat": "/response_format",
    "responses": "/text/format",
    "messages": "/output_config/format",
}


@dataclass(frozen=True)
class Format:
    pointer: str
    holder: dict[str, Any]
    key: str

    @property
    def value(self) -> Any:
        return self.holder[self.key]

    @property
    def is_nested(self) -> bool:
        return isinstance(as_object(self.value).get("json_schema"), dict)

    @property
    def fields(self) -> dict[str, Any]:
        """The object with the name, `strict` and the schema."""
        return as_object(self.value["json_schema"] if self.is_nested else self.value)

    @property
    def fields_pointer(self) -> str:
        return self.pointer + "/json_schema" * self.is_nested

    @property
    def schema_pointer(self) -> str | None:
        return f"{self.fields_pointer}/schema" if self.fields.get("schema") is not None else None

    def output(self, target: Target) -> Output:
        strict = self.pointer.startswith("/output_") or target.provider == "shannon"  # O3
        kind = "json_schema" if self.schema_pointer else as_object(self.value).get("type")
        return read_output(self.fields | {"type": kind}, self.fields_pointer, strict_by_default=strict)


@dataclass(frozen=True)
class Layout:
    body: dict[str, Any]
    target: Target

    @property
    def endpoint(self) -> Endpoint:
        return self.target.endpoint

    @cached_property
    def formats(self) -> list[Format]:
        """The endpoint's own first."""
        found = []
        for place in (*FORMAT_PLACES.values(), "/output_format"):
            _, *outer, key = place.split("/")
            holder = as_object(self.body.get(outer[0])) if outer else self.body
            if holder.get(key) is not None:
                found.append(Format(place, holder, key))
        return sorted(found, key=lambda each: each.pointer != FORMAT_PLACES[self.endpoint])

    @cached_property
    def tools(self) -> list[Tool]:
        entries = enumerate(self.body["tools"]) if isinstance(self.body.get("tools"), list) else ()
        return [read_tool(entry, f"/tools/{index}") for index, entry in entries if isinstance(entry, dict)]

    @property
    def output_pointers(self) -> list[str]:
        return [found.schema_pointer for found in self.formats if found.schema_pointer]

    @property
    def schema_pointers(self) -> list[str]:
        return self.output_pointers + [tool.schema_pointer for tool in self.tools if tool.parameters is not None]

    @property
    def history_field(self) -> str:
        own, other = ("input", "messages") if self.endpoint == "responses" else ("messages", "input")
        return other if other in self.body and own not in self.body else own

    @property
    def history(self) -> list[Any]:
        items = self.body.get(self.history_field)
        return items if isinstance(items, list) else []

    @property
    def continues_stored(self) -> bool:
        """Whether the server holds earlier turns that we cannot see."""
        refers = any(as_object(item).get("type") == "item_reference" for item in self.history)
        return refers or bool(self.body.get("previous_response_id") or self.body.get("conversation"))
