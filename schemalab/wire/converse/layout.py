from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from schemalab.conversation.task import Output, ToolChoice
from schemalab.text import jsontext
from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.shapes import as_object, as_text, fields_of, pointers

_OUTPUT = "/outputConfig/textFormat"
DETAILS_STEPS = "/structure/jsonSchema"
_DETAILS = _OUTPUT + DETAILS_STEPS
_SCHEMA_TEXT = f"{_DETAILS}/schema"


class ConverseLayout(Layout):
    output_place = _OUTPUT
    reasoning_places = pointers(
        "outputConfig/effort"
        + fields_of(
            "additionalModelRequestFields",
            "thinking/type thinking/budget_tokens output_config/effort reasoning_effort reasoningConfig/type "
            "reasoningConfig/maxReasoningEffort reasoning_config reasoning_config/type reasoning_config/budget_tokens",
        )
    )
    tools_place = "/toolConfig/tools"
    choice_place = "/toolConfig/toolChoice"
    results_are_parts = True

    @cached_property
    def outputs(self) -> list[OutputField]:
        if not isinstance(details := self.get(_DETAILS), dict):
            return self.typed_outputs(self.output_place, strict=True)
        name = as_text(details.get("name")) or Output().name
        output = Output("json_schema", details.get("schema"), name, schema_pointer=_SCHEMA_TEXT)
        return [OutputField(self.output_place, self.get(self.output_place), output, details, _DETAILS)]

    def schema_at(self, place: str) -> Any:
        written = super().schema_at(place)
        if place == _SCHEMA_TEXT and isinstance(written, str):
            with suppress(ValueError):
                return jsontext.parse_strict(written)
        return written

    def put_schema(self, place: str, schema: Any) -> None:
        super().put_schema(place, jsontext.compact(schema) if place == _SCHEMA_TEXT else schema)

    @property
    def choice(self) -> ToolChoice | None:
        choice = as_object(self.get(self.choice_place))
        if name := as_text(as_object(choice.get("tool")).get("name")):
            return ToolChoice("named", name)
        return ToolChoice("required") if "any" in choice else ToolChoice("auto") if "auto" in choice else None

    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        for at, block in self.members(turn, "content", place):
            for key in ("toolUse", "toolResult"):
                # Any other `type` marks the call or the result of a tool that the server runs.
                if isinstance(value := block.get(key), dict) and value.get("type", "tool_use") == "tool_use":
                    yield Half(at, key == "toolUse", turn, block, value, f"{at}/{key}", "toolUseId")

    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        return {"toolResult": {"toolUseId": call.id, "content": [self.text_part(failure)]}}

    def text_part(self, text: str) -> dict[str, Any]:
        return {"text": text}

    def add_instruction(self, text: str) -> None:
        given = self.body.get("system")
        parts = [self.text_part(each) for each in (as_text(given), text) if each]
        self.body["system"] = [*given, *parts] if isinstance(given, list) else parts
