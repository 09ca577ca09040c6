from collections.abc import Iterator
from functools import cached_property
from typing import Any

from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.shapes import pointers


class MessagesLayout(Layout):
    output_place = "/output_config/format"
    old_output_place = "/output_format"
    reasoning_places = pointers(
        "thinking/type thinking/budget_tokens output_config/effort "
        "chat_template_kwargs/enable_thinking chat_template_kwargs/reasoning_effort"
    )
    results_are_parts = True

    @cached_property
    def outputs(self) -> list[OutputField]:
        return self.typed_outputs(self.output_place, self.old_output_place, strict=True)

    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        for at, block in self.members(turn, "content", place):
            if (is_call := block.get("type") == "tool_use") or block.get("type") == "tool_result":
                yield Half(at, is_call, turn, block, block, at, "id" if is_call else "tool_use_id")

    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        return {"type": "tool_result", "tool_use_id": call.id, "content": failure, "is_error": True}

    def add_instruction(self, text: str) -> None:
        system = self.body.get("system")
        joined = f"{system}\n\n{text}" if system else text
        self.body["system"] = [*system, self.text_part(text)] if isinstance(system, list) else joined
