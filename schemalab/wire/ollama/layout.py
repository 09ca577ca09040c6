from collections.abc import Iterator
from functools import cached_property
from typing import Any

from schemalab.conversation.task import Output
from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.shapes import as_object, pointers


class OllamaLayout(Layout):
    output_place = "/format"
    reasoning_places = pointers("think")
    pairs_by_order = True

    @cached_property
    def outputs(self) -> list[OutputField]:
        """`format` is the word "json" or the schema itself."""
        place, value = self.output_place, self.get(self.output_place)
        if isinstance(value, dict) and value.get("type") not in ("json", "json_object", "json_schema", "text"):
            return [OutputField(place, value, Output("json_schema", value, schema_pointer=place), {}, place)]
        if value == "json":
            return [OutputField(place, value, Output("json_object"), {}, place)]
        return [] if value == "" else self.typed_outputs(place, strict=True)

    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        if turn.get("role") == "tool":
            yield Half(place, False, turn, turn, turn, place, "tool_name")
        for at, call in self.members(turn, "tool_calls", place):
            yield Half(at, True, turn, call, as_object(call.get("function")), f"{at}/function", "name")

    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        return {"role": "tool", "tool_name": call.id, "content": failure}
