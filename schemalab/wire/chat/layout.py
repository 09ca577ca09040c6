from collections.abc import Iterator
from typing import Any

from schemalab.wire.body.layout import Half, Layout


class ChatLayout(Layout):
    output_place = "/response_format"

    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        if turn.get("role") == "tool":
            yield Half(place, False, turn, turn, turn, place, "tool_call_id")
        for at, call in self.members(turn, "tool_calls", place):
            yield Half(at, True, turn, call, call, at, "id")

    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        return {"role": "tool", "tool_call_id": call.id, "content": failure}
