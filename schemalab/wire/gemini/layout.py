"""Google reads JSON as protobuf does: a field has two spellings, and a list of one may be its bare member."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.task import Mode, Output, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.schema.openapi_subset import Dialect, camel_case, snake_case
from schemalab.text import pointer
from schemalab.wire.body.edits import rename
from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.shapes import as_object, as_text

# Each field for the OpenAPI subset, and its twin for JSON Schema.
_JSON_SCHEMA_FIELDS = {"responseSchema": "responseJsonSchema", "parameters": "parametersJsonSchema"}
_OUTPUT_FIELDS = ("responseJsonSchema", "responseSchema", "responseMimeType")


class GeminiLayout(Layout):
    output_place = "/generationConfig/responseJsonSchema"
    turns_key = "contents"
    parts_key = "parts"
    choice_place = "/toolConfig/functionCallingConfig"
    dialects = ("json-schema", "openapi")
    results_are_parts = True
    pairs_by_order = True

    def key_in(self, holder: dict[str, Any], name: str) -> str:
        return snake_case(name) if name not in holder and snake_case(name) in holder else name

    def members(self, holder: dict[str, Any], name: str, place: str = "") -> list[tuple[str, dict[str, Any]]]:
        key = self.key_in(holder, name)
        is_bare = isinstance(holder.get(key), dict)
        return [(f"{place}/{key}", holder[key])] if is_bare else super().members(holder, key, place)

    @cached_property
    def outputs(self) -> list[OutputField]:
        config, found = as_object(self.get("/generationConfig")), []
        for name in _OUTPUT_FIELDS:
            place = self.spelt(f"/generationConfig/{name}")
            value = config.get(self.key_in(config, name))
            if name != "responseMimeType" and value is not None:
                found.append(OutputField(place, value, Output("json_schema", value, schema_pointer=place), {}, place))
            elif value is not None and not found:
                mode: Mode = "json_object" if value == "application/json" else "text"
                found.append(OutputField(place, value, Output(mode), {}, place))
        return found

    @classmethod
    def dialect_at(cls, place: str) -> Dialect | None:
        *above, field = ["", *map(camel_case, pointer.split(place))]
        if field in _JSON_SCHEMA_FIELDS.values():
            return "json-schema"
        is_declared = field == "parameters" and "functionDeclarations" in above
        return "openapi" if is_declared or field == "responseSchema" else None

    def put_schema(self, place: str, schema: Any) -> None:
        holder, key = pointer.lookup(self.body, pointer.parent(place)), pointer.last(place)
        holder[key] = schema
        if self.dialect_at(place) == "openapi":
            twin = _JSON_SCHEMA_FIELDS[camel_case(key)]
            rename(holder, key, snake_case(twin) if "_" in place else self.key_in(holder, twin), schema)

    def remove_output(self, found: OutputField) -> None:
        for name in _OUTPUT_FIELDS:
            self.remove(f"/generationConfig/{name}")

    @cached_property
    def tools(self) -> list[Tool]:
        tools = []
        for place, entry in self.members(self.body, "tools"):
            declarations = self.members(entry, "functionDeclarations", place)
            tools += [self._tool(declaration, at) for at, declaration in declarations]
            if self.key_in(entry, "functionDeclarations") not in entry:
                tools.append(replace(self._tool({}, place), written=entry, built_in=True))
        return tools

    def _tool(self, declaration: dict[str, Any], place: str) -> Tool:
        keys = (self.key_in(declaration, name) for name in ("parametersJsonSchema", "parameters"))
        key = next((key for key in keys if declaration.get(key) is not None), "")
        return Tool(
            name=as_text(declaration.get("name")),
            description=as_text(declaration.get("description")) or None,
            parameters=declaration[key] if key else None,
            written=declaration,
            pointer=place,
            name_pointer=f"{place}/name",
            schema_pointer=f"{place}/{key}" if key else place,
        )

    @property
    def _allowed_names(self) -> list[Any]:
        names = self.get(f"{self.choice_place}/allowedFunctionNames")
        return names if isinstance(names, list) else []

    @property
    def choice(self) -> ToolChoice | None:
        names = self._allowed_names
        match as_text(self.get(f"{self.choice_place}/mode")).upper():
            case "ANY":
                return ToolChoice("named", as_text(names[0])) if len(names) == 1 else ToolChoice("required")
            case "AUTO" | "VALIDATED":
                return ToolChoice("auto")
            case "NONE":
                return ToolChoice("none")
        return None

    def rename_choice(self, old: str, new: str) -> None:
        names = self._allowed_names
        names[:] = [new if name == old else name for name in names]

    @property
    def continues_stored(self) -> bool:
        return bool(self.get("/cachedContent"))

    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        for at, part in self.members(turn, "parts", place):
            for name in ("functionCall", "functionResponse"):
                if isinstance(value := part.get(key := self.key_in(part, name)), dict):
                    yield Half(at, name == "functionCall", turn, part, value, f"{at}/{key}", "name")

    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        identity = {key: call.value[key] for key in ("id", "name") if key in call.value}
        return {"functionResponse": {**identity, "response": {"error": failure}}}

    def text_part(self, text: str) -> dict[str, Any]:
        return {"text": text}

    def add_instruction(self, text: str) -> None:
        key = self.key_in(self.body, "systemInstruction")
        given = self.body.get(key)
        parts = [part for _, part in self.members(as_object(given), "parts")]
        parts += [self.text_part(each) for each in (as_text(given), text) if each]
        self.body[key] = as_object(given) | {"parts": parts}
