from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from schemalab.conversation.reply import EventKind, StopKind
from schemalab.conversation.turns import Call
from schemalab.wire.assembly import Assembler, OpenCall
from schemalab.wire.responses.request import name_extras, reasoning_text
from schemalab.wire.shapes import arguments_text, as_count, as_object, as_objects, as_text, content_text

STOP_KINDS: dict[str, StopKind] = {
    "completed": "finished",
    "max_output_tokens": "token_limit",
    "content_filter": "refused",
    "failed": "failed",
    "incomplete": "unfinished",
    "in_progress": "unfinished",
    "queued": "unfinished",
    "cancelled": "unfinished",
    "max_messages": "unfinished",
    "reasoning_deadline_exceeded": "unfinished",
}
_DELTAS: dict[str, tuple[str, EventKind]] = {
    "response.output_text.delta": ("message", "text"),
    "response.refusal.delta": ("message", "refusal"),
    "response.reasoning_text.delta": ("reasoning", "reasoning"),
    "response.reasoning_summary_text.delta": ("reasoning", "reasoning"),
}
_ENDINGS = ("response.completed", "response.incomplete", "response.failed", "response.done")


@dataclass
class _Slot:
    """One output item, and what its deltas have said."""

    item: dict[str, Any]
    call: OpenCall | None = None
    said: dict[str, list[str]] = field(default_factory=dict)
    done: bool = False

    @property
    def text_kind(self) -> EventKind:
        return "commentary" if self.item.get("phase") == "commentary" else "text"


class ResponsesAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._slots: list[_Slot] = []
        self._known: dict[int | str, _Slot] = {}

    @staticmethod
    def recognises(payload: dict[str, Any]) -> bool:
        is_whole = payload.get("object") == "response" or any(
            "type" in item for item in as_objects(payload.get("output"))
        )
        return is_whole or as_text(payload.get("type")).startswith("response.")

    def read_event(self, payload: dict[str, Any]) -> None:
        kind = as_text(payload.get("type"))
        if kind in _DELTAS:
            item_type, meaning = _DELTAS[kind]
            delta = as_text(payload.get("delta"))
            slot = self._slot(payload, {"type": item_type})
            slot.said.setdefault(meaning, []).append(delta)
            self.say(slot.text_kind if meaning == "text" else meaning, delta)
        elif kind in ("response.function_call_arguments.delta", "response.function_call_arguments.done"):
            if call := self._slot(payload, {"type": "function_call"}).call:
                self.add_arguments(call, as_text(payload.get("delta")))
                self._complete_arguments(call, payload.get("arguments"))
        elif kind == "response.reasoning_summary_part.added" and payload.get("summary_index"):
            self.say("reasoning", "\n\n")
        elif kind == "response.output_item.added":
            self._open(payload, as_object(payload.get("item")))
        elif kind == "response.output_item.done":
            item = as_object(payload.get("item"))
            self._complete(self._slot(payload, item), item)
        elif kind in _ENDINGS:
            self.read_whole(as_object(payload.get("response")))

    def read_whole(self, payload: dict[str, Any]) -> None:
        self.reply_id = as_text(payload.get("id"))
        # Ids may change from event to event, so items are matched by their order within a type.
        streamed: dict[str, list[_Slot]] = {}
        for slot in self._slots:
            streamed.setdefault(as_text(slot.item.get("type")), []).append(slot)
        seen: Counter[str] = Counter()
        for item in as_objects(payload.get("output")):
            earlier = streamed.get(item_type := as_text(item.get("type")), [])
            slot = earlier[seen[item_type]] if seen[item_type] < len(earlier) else self._open({}, item)
            seen[item_type] += 1
            if not slot.done:
                self._complete(slot, item)
        if payload.get("error") or payload.get("status") == "failed":
            self.fail(payload.get("error") or "The response failed.")
        self.set_stop(as_object(payload.get("incomplete_details")).get("reason") or payload.get("status"))
        self.set_usage(payload.get("usage"))
        self.finished = True

    def _slot(self, payload: dict[str, Any], item: dict[str, Any]) -> _Slot:
        keys = _keys(payload, item)
        if slot := next((self._known[key] for key in keys if key in self._known), None):
            return slot
        last = self._slots[-1] if self._slots else None
        is_last = last and not last.done and last.item.get("type") == item.get("type")
        return last if last and is_last and "output_index" not in payload else self._open(payload, item)

    def _open(self, payload: dict[str, Any], item: dict[str, Any]) -> _Slot:
        slot = _Slot(item)
        if item.get("type") == "function_call":
            slot.call = self.open_call(as_text(item.get("call_id") or item.get("id")), as_text(item.get("name")))
            if (index := as_count(payload.get("output_index"))) is not None:
                self.claim_key(index)
        self._slots.append(slot)
        self._known.update(dict.fromkeys(_keys(payload, item), slot))
        return slot

    def _complete(self, slot: _Slot, item: dict[str, Any]) -> None:
        """Take the finished item, and say whatever no delta did."""
        slot.item, slot.done = item, True
        if slot.call:
            slot.call.id = as_text(item.get("call_id")) or slot.call.id
            slot.call.name = slot.call.name or as_text(item.get("name"))
            self._complete_arguments(slot.call, item.get("arguments"))
        elif item.get("type") == "reasoning" and not slot.said:
            self.say("reasoning", reasoning_text(item))
        elif item.get("type") == "message":
            refusal = "".join(as_text(part.get("refusal")) for part in as_objects(item.get("content")))
            self.say(slot.text_kind, _remainder(content_text(item.get("content")), slot.said.get("text", [])))
            self.say("refusal", _remainder(refusal, slot.said.get("refusal", [])))

    def _complete_arguments(self, call: OpenCall, whole: Any) -> None:
        if whole is not None:
            self.add_arguments(call, _remainder(arguments_text(whole), call.pieces))

    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        items = []
        for slot in self._slots:
            if slot.call:
                call = calls[slot.call.position]
                items.append(slot.item | {"call_id": call.id, "name": call.name, "arguments": call.arguments})
            elif slot.done:
                items.append(slot.item)
            elif text := "".join(slot.said.get("text", [])):
                items.append({"role": "assistant", "content": text})
        return items

    def extras(self, items: list[Any]) -> list[str]:
        return [name for item in items for name in name_extras(item)]


def _keys(payload: dict[str, Any], item: dict[str, Any]) -> list[int | str]:
    if (index := as_count(payload.get("output_index"))) is not None:
        return [index, *filter(None, map(as_text, (item.get("id"), item.get("call_id"))))]
    return [*filter(None, map(as_text, (payload.get("item_id"), item.get("id"), item.get("call_id"))))]


def _remainder(whole: str, pieces: list[str]) -> str:
    said = "".join(pieces)
    return whole[len(said) :] if whole.startswith(said) else ""
