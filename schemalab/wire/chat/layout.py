from collections.abc import Iterator
from functools import cached_property
from typing import Any

from schemalab.conversation.tools import Tool
from schemalab.wire.body.layout import Half, Layout
from schemalab.wire.shapes import fields_of, pointers
from schemalab.wire.tools import read_tool


class ChatLayout(Layout):
    output_place = "/response_format"
    reasoning_places = pointers(
        "reasoning_effort reasoning/effort reasoning/enabled reasoning/max_tokens thinking/type thinking/budget_tokens "
        "enable_thinking thinking_budget thinking_budget_tokens thinking_token_budget "
        "chat_template_kwargs/enable_thinking chat_template_kwargs/reasoning_effort"
        + fields_of("extra_body/google/thinking_config", "thinking_budget thinking_level")
    )

    @cached_property
    def tools(self) -> list[Tool]:
        """Those under `functions`, the older field, count too."""
        return [read_tool(entry, at) for key in ("tools", "functions") for at, entry in self.members(self.body, key)]

    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        if turn.get("role") == "tool":
            yield Half(place, False, turn, turn, turn, place, "tool_call_id")
        for at, call in self.members(turn, "tool_calls", place):
            yield Half(at, True, turn, call, call, at, "id")

    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        return {"role": "tool", "tool_call_id": call.id, "content": failure}
