from dataclasses import dataclass, field
from typing import Any

from schemalab.conversation.reply import StopKind
from schemalab.conversation.turns import Call
from schemalab.text import jsontext
from schemalab.wire.assembly import Assembler, OpenCall
from schemalab.wire.messages.request import name_extras
from schemalab.wire.shapes import as_count, as_object, as_objects, as_text, total, without_none

STOP_KINDS: dict[str, StopKind] = {
    "end_turn": "finished",
    "stop_sequence": "finished",
    "tool_use": "calls",
    "max_tokens": "token_limit",
    "model_context_window_exceeded": "token_limit",
    "refusal": "refused",
    "schema_enforcement_failed": "failed",
    "pause_turn": "unfinished",
    "compaction": "unfinished",
}
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_DELTA_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


@dataclass
class _Block:
    start: dict[str, Any]
    call: OpenCall | None = None
    pieces: dict[str, list[str]] = field(default_factory=dict)
    citations: list[Any] = field(default_factory=list)


class MessagesAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[_Block] = []
        self._by_index: dict[int | None, _Block] = {}  # blocks may overlap
        self._counts: dict[str, Any] = {}

    @staticmethod
    def recognises(payload: dict[str, Any]) -> bool:
        kind = as_text(payload.get("type"))
        is_whole = "stop_reason" in payload and isinstance(payload.get("content"), list)
        return is_whole or kind == "message" or kind.startswith(("message_", "content_block_"))

    def read_event(self, payload: dict[str, Any]) -> None:
        kind, index = payload.get("type"), as_count(payload.get("index"))
        if kind == "content_block_delta":
            delta = as_object(payload.get("delta"))
            block = self._by_index.get(index) or self._open(index, {"type": _DELTA_FIELDS.get(str(delta.get("type")))})
            self._add(block, delta)
        elif kind == "content_block_start":
            self._open(index, as_object(payload.get("content_block")))
        elif kind == "content_block_stop" and index in self._by_index:
            self._close(self._by_index[index])
        elif kind == "message_start":
            message = as_object(payload.get("message"))
            self.reply_id = as_text(message.get("id"))
            self._read_usage(message.get("usage"))
        elif kind == "message_delta":
            self._read_ending(as_object(payload.get("delta")), payload.get("usage"))
        elif kind == "message_stop":
            self.finish()

    def read_whole(self, payload: dict[str, Any]) -> None:
        self.reply_id = as_text(payload.get("id"))
        for index, start in enumerate(as_objects(payload.get("content"))):
            self._close(self._open(index, start))
        self._read_ending(payload, payload.get("usage"))
        self.finished = True

    def _open(self, index: int | None, start: dict[str, Any]) -> _Block:
        block = self._by_index[index] = _Block(start)
        self._blocks.append(block)
        if start.get("type") == "tool_use":
            block.call = self.open_call(as_text(start.get("id")), as_text(start.get("name")))
            self.claim_key(index)
        self.say("text", start.get("text"))
        self.say("reasoning", start.get("thinking"))
        return block

    def _add(self, block: _Block, delta: dict[str, Any]) -> None:
        kind = as_text(delta.get("type"))
        if name := _DELTA_FIELDS.get(kind):
            block.pieces.setdefault(name, []).append(piece := as_text(delta.get(name)))
            if name != "signature":
                self.say("text" if name == "text" else "reasoning", piece)
        elif kind == "input_json_delta" and block.call:
            self.add_arguments(block.call, as_text(delta.get("partial_json")))
        elif kind == "input_json_delta":  # a tool that the provider runs
            block.pieces.setdefault("input", []).append(as_text(delta.get("partial_json")))
        elif kind == "citations_delta":
            block.citations.append(delta.get("citation"))

    def _close(self, block: _Block) -> None:
        if block.call and not any(block.call.pieces) and block.start.get("input"):
            self.add_argument_object(block.call, block.start["input"])

    def _read_ending(self, ending: dict[str, Any], usage: Any) -> None:
        self.say("refusal", as_object(ending.get("stop_details")).get("explanation"))
        self.set_stop(ending.get("stop_reason"))
        self._read_usage(usage)

    def _read_usage(self, usage: Any) -> None:
        """Cached input is counted apart, and a stream's last event may repeat only some of the counts."""
        if latest := without_none(as_object(usage)):
            self._counts |= latest
            self.set_usage(latest | {"input_tokens": total(*map(self._counts.get, _INPUT_COUNTS))})

    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        content = []
        for block in self._blocks:
            whole = block.start | {
                name: as_text(block.start.get(name)) + "".join(pieces) for name, pieces in block.pieces.items()
            }
            if block.call:
                call = calls[block.call.position]
                whole |= {"id": call.id, "input": call.parsed_arguments() or {}}
            elif "input" in block.pieces:
                whole["input"] = jsontext.parse_partial(whole["input"]) or {}
            if block.citations:
                whole["citations"] = block.citations
            if whole.get("type") != "text" or whole.get("text"):  # an empty text block is refused on its way back
                content.append(whole)
        return [{"role": "assistant", "content": content}] if content else []

    def extras(self, items: list[Any]) -> list[str]:
        return [name for item in items for name in name_extras(item)]
