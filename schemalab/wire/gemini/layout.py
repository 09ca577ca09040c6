"""Google reads JSON as protobuf does: a field has two spellings, and a list of one may be its bare member."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from schemalab.conversation.task import Output, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.schema.openapi_subset import Dialect, as_json_schema, camel_case, snake_case
from schemalab.text import pointer
from schemalab.wire.body.edits import rename
from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.gemini.names import name_in
from schemalab.wire.shapes import as_object, as_text, fields_of, pointers
from schemalab.wire.tools import read_entries

# Each field for the OpenAPI subset, and its twin for JSON Schema.
_JSON_SCHEMA_FIELDS = {"responseSchema": "responseJsonSchema", "parameters": "parametersJsonSchema"}
OUTPUT_FIELDS = ("responseJsonSchema", "responseSchema", "responseMimeType", "responseFormat")
JSON = "application/json"


class GeminiLayout(Layout):
    output_place = "/generationConfig/responseJsonSchema"
    reasoning_places = pointers(fields_of("generationConfig/thinkingConfig", "thinkingBudget thinkingLevel"))
    turns_key = "contents"
    parts_key = "parts"
    choice_place = "/toolConfig/functionCallingConfig"
    dialects = ("json-schema", "openapi")
    results_are_parts = True
    pairs_by_order = True

    def key_in(self, holder: dict[str, Any], name: str) -> str:
        return name_in(holder, name)

    def members(self, holder: dict[str, Any], name: str, place: str = "") -> list[tuple[str, dict[str, Any]]]:
        key = self.key_in(holder, name)
        is_bare = isinstance(holder.get(key), dict)
        return [(f"{place}/{key}", holder[key])] if is_bare else super().members(holder, key, place)

    @cached_property
    def outputs(self) -> list[OutputField]:
        config, at = as_object(self.get("/generationConfig")), self.spelt("/generationConfig")
        places = [f"{at}/{self.key_in(config, name)}" for name in ("responseJsonSchema", "responseSchema")]
        places += [f"{place}/text/schema" for place, _ in self.members(config, "responseFormat", at)]
        if found := [_schema_field(place, schema) for place in places if (schema := self.get(place)) is not None]:
            return found
        if (media_type := config.get(key := self.key_in(config, "responseMimeType"))) is None:
            return []
        output = Output("json_object" if media_type == JSON else "text")
        return [OutputField(f"{at}/{key}", media_type, output, {}, at)]

    def schema_at(self, place: str) -> Any:
        written = super().schema_at(place)
        return as_json_schema(written) if _dialect_at(place) == "openapi" else written

    def put_schema(self, place: str, schema: Any) -> None:
        holder, key = pointer.lookup(self.body, pointer.parent(place)), pointer.last(place)
        holder[key] = schema
        if _dialect_at(place) == "openapi":
            twin = _JSON_SCHEMA_FIELDS[camel_case(key)]
            rename(holder, key, snake_case(twin) if "_" in place else self.key_in(holder, twin), schema)

    def remove_output(self, found: OutputField) -> None:
        for name in OUTPUT_FIELDS:
            self.remove(f"/generationConfig/{name}")

    @cached_property
    def tools(self) -> list[Tool]:
        return list(read_entries(self.body.get("tools"), self.tools_place))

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


def _schema_field(place: str, schema: Any) -> OutputField:
    output = Output("json_schema", schema, schema_pointer=place)
    return OutputField(place, schema, output, {}, place, _dialect_at(place))


def _dialect_at(place: str) -> Dialect:
    return "openapi" if camel_case(pointer.last(place)) in _JSON_SCHEMA_FIELDS else "json-schema"
