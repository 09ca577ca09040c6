from collections.abc import Iterator
from typing import Any

from schemalab.wire.body.layout import Half, Layout
from schemalab.wire.shapes import as_objects, pointers

_CALLS = ("function_call", "custom_tool_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")


class ResponsesLayout(Layout):
    output_place = "/text/format"
    reasoning_places = pointers(
        "reasoning/effort reasoning/enabled reasoning/max_tokens thinking_budget_tokens "
        "chat_template_kwargs/enable_thinking chat_template_kwargs/reasoning_effort"
    )
    turns_key = "input"
    results_may_wait = True

    @property
    def continues_stored(self) -> bool:
        refers = any(item.get("type") == "item_reference" or item.keys() == {"id"} for item in as_objects(self.turns))
        return refers or bool(self.body.get("previous_response_id") or self.body.get("conversation"))

    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        if turn.get("type") in _CALLS + _RESULTS:
            yield Half(place, turn["type"] in _CALLS, turn, turn, turn, place, "call_id")

    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        return {"type": f"{call.value['type']}_output", "call_id": call.id, "output": failure}
