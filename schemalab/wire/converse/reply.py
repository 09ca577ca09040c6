from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from schemalab.conversation.reply import StopKind
from schemalab.conversation.turns import Call, Reasoning, Text
from schemalab.text import jsontext
from schemalab.wire.assembly import Assembler, OpenCall
from schemalab.wire.converse.request import is_own_call, name_extras, read_block
from schemalab.wire.shapes import as_count, as_object, as_objects, as_text, total

STOP_KINDS: dict[str, StopKind] = {
    "end_turn": "finished",
    "stop_sequence": "finished",
    "tool_use": "calls",
    "max_tokens": "token_limit",
    "model_context_window_exceeded": "token_limit",
    "guardrail_intervened": "refused",
    "content_filtered": "refused",
    "malformed_model_output": "failed",
    "malformed_tool_use": "failed",
}
_EVENTS = ("messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop")
_INPUT_COUNTS = ("inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens")


@dataclass
class _Block:
    start: dict[str, Any] = field(default_factory=dict)  # the whole block, if the reply is not streamed
    call: OpenCall | None = None
    pieces: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def whole(self, calls: tuple[Call, ...]) -> dict[str, Any]:
        said = {name: "".join(map(as_text, pieces)) for name, pieces in self.pieces.items()}
        if self.call:
            call = calls[self.call.position]
            fields = {"toolUseId": call.id, "input": call.parsed_arguments() or {}}
            return {"toolUse": self.start["toolUse"] | fields}
        if "input" in said:
            return {"toolUse": as_object(self.start.get("toolUse")) | {"input": jsontext.parse_partial(said["input"])}}
        if "result" in said:
            return {"toolResult": as_object(self.start.get("toolResult")) | {"content": self.pieces["result"]}}
        if "redactedContent" in said:
            return {"reasoningContent": {"redactedContent": said["redactedContent"]}}
        if said.keys() & {"reasoning", "signature"}:
            signature = {"signature": said["signature"]} if "signature" in said else {}
            return {"reasoningContent": {"reasoningText": {"text": said.get("reasoning", "")} | signature}}
        return {"text": said["text"]} if "text" in said else self.start


class ConverseAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: dict[int | None, _Block] = {}

    @staticmethod
    def recognises(payload: dict[str, Any]) -> bool:
        return payload.get("type") in _EVENTS or "message" in as_object(payload.get("output"))

    def read_event(self, payload: dict[str, Any]) -> None:
        index = as_count(payload.get("contentBlockIndex"))
        match payload.get("type"):
            case "contentBlockStart":
                self._open(index, as_object(payload.get("start")))
            case "contentBlockDelta":
                self._add(self._blocks.get(index) or self._open(index, {}), as_object(payload.get("delta")))
            case "messageStop":
                self.set_stop(payload.get("stopReason"))
            case "metadata":
                self._read_usage(as_object(payload.get("usage")))

    def read_whole(self, payload: dict[str, Any]) -> None:
        message = as_object(as_object(payload.get("output")).get("message"))
        for index, content in enumerate(as_objects(message.get("content"))):
            block, part = self._open(index, content), read_block(content)
            if block.call:
                self.add_argument_object(block.call, content["toolUse"].get("input", {}))
            elif isinstance(part, Text | Reasoning):
                self.say("text" if isinstance(part, Text) else "reasoning", part.text)
        self.set_stop(payload.get("stopReason"))
        self._read_usage(as_object(payload.get("usage")))

    def _open(self, index: int | None, start: dict[str, Any]) -> _Block:
        block = self._blocks[index] = _Block(start)
        if is_own_call(call := as_object(start.get("toolUse"))):
            block.call = self.open_call(as_text(call.get("toolUseId")), as_text(call.get("name")))
            self.claim_key(index)
        return block

    def _add(self, block: _Block, delta: dict[str, Any]) -> None:
        if "text" in delta:
            block.pieces["text"].append(delta["text"])
            self.say("text", delta["text"])
        elif "toolUse" in delta and block.call:
            self.add_arguments(block.call, as_text(as_object(delta["toolUse"]).get("input")))
        elif "toolUse" in delta:
            block.pieces["input"].append(as_object(delta["toolUse"]).get("input"))
        elif "toolResult" in delta:
            block.pieces["result"] += as_objects(delta["toolResult"])
        reasoning = as_object(delta.get("reasoningContent"))
        for name, piece in reasoning.items():
            block.pieces["reasoning" if name == "text" else name].append(piece)
        self.say("reasoning", reasoning.get("text"))

    def _read_usage(self, usage: dict[str, Any]) -> None:
        for_an_hour = (
            each.get("inputTokens") for each in as_objects(usage.get("cacheDetails")) if each.get("ttl") == "1h"
        )
        self.set_usage(
            {
                "input_tokens": total(*map(usage.get, _INPUT_COUNTS)),
                "output_tokens": usage.get("outputTokens"),
                "cached_tokens": usage.get("cacheReadInputTokens"),
                "cache_creation_input_tokens": usage.get("cacheWriteInputTokens"),
                "cache_creation": {"ephemeral_1h_input_tokens": total(*for_an_hour)},
            }
        )

    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        blocks = (block.whole(calls) for block in self._blocks.values())
        # A blank text block is refused on its way back.
        content = [block for block in blocks if block and as_text(block.get("text", "other")).strip()]
        return [{"role": "assistant", "content": content}] if content else []

    def extras(self, items: list[Any]) -> list[str]:
        return [name for item in items for name in name_extras(item)]
