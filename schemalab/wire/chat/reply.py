from typing import Any

from schemalab.conversation.reply import StopKind
from schemalab.conversation.turns import Call
from schemalab.text import jsontext
from schemalab.wire.assembly import Assembler, OpenCall
from schemalab.wire.chat.request import name_extras
from schemalab.wire.shapes import arguments_text, as_count, as_object, as_objects, as_text, content_text
from schemalab.wire.think_tags import ThinkTags

STOP_KINDS: dict[str, StopKind] = {
    "stop": "finished",
    "eos": "finished",
    "eos_token": "finished",
    "tool_calls": "calls",
    "function_call": "calls",
    "length": "token_limit",
    "model_length": "token_limit",
    "content_filter": "refused",
    "sensitive": "refused",
    "error": "failed",
    "function_call_filter": "failed",
    "abort": "unfinished",
    "insufficient_system_resource": "unfinished",
}
REASONING_FIELDS = ("reasoning_content", "reasoning")
SIGNATURE_FIELDS = ("extra_content", "thought_signature", "provider_specific_fields", "thinking_blocks")
_DETAIL_TEXTS = ("text", "summary")


def _only_text(choice: dict[str, Any]) -> str:
    """Of a delta that adds text to the first choice and does nothing else, as nearly every event of a stream does."""
    delta = choice.get("delta")
    if not isinstance(delta, dict) or len(delta) > 1 or "message" in choice:
        return ""
    says_more = choice.get("index") or choice.get("finish_reason") or choice.get("error")
    return "" if says_more else as_text(delta.get("content"))


class ChatAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._tags = ThinkTags(self.say, self.quirks)
        self._content: list[str] = []  # as it came, think tags included
        self._thinking: list[str] = []
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[tuple[dict[str, Any], dict[str, list[str]]]] = []
        self._signatures: dict[str, Any] = {}
        self._by_index: dict[int, OpenCall] = {}
        self._by_id: dict[str, OpenCall] = {}

    @staticmethod
    def recognises(payload: dict[str, Any]) -> bool:
        return "choices" in payload and not any(
            "text" in choice and not choice.keys() & {"delta", "message"} for choice in as_objects(payload["choices"])
        )

    def read_event(self, payload: dict[str, Any]) -> None:
        self.reply_id = self.reply_id or as_text(payload.get("id"))
        for position, choice in enumerate(as_objects(payload.get("choices"))):
            if text := _only_text(choice):
                self._read_text(text)
            else:
                index = as_count(choice.get("index")) or (position if "message" in choice else 0)
                self.choice(index)._read_choice(choice)
        if "usage" in payload or "x_groq" in payload:
            self.set_usage(payload.get("usage") or as_object(payload.get("x_groq")).get("usage"))

    def read_whole(self, payload: dict[str, Any]) -> None:
        self.read_event(payload)
        if as_objects(payload.get("choices")):
            self.mark_finished()
        elif not payload.get("error"):
            self.fail("The reply has no choices.")

    def close(self) -> None:
        self._tags.close()
        super().close()

    def _read_choice(self, choice: dict[str, Any]) -> None:
        self._read_message(as_object(choice.get("delta") or choice.get("message")), "message" in choice)
        self.set_stop(choice.get("finish_reason"))
        if choice.get("error"):
            self.fail(choice["error"])

    def _read_message(self, message: dict[str, Any], whole: bool) -> None:
        content = message.get("content")
        if len(message) > 1 or content is None:
            self._read_reasoning(message)
            self.say("refusal", message.get("refusal"))
            self._signatures.update((name, message[name]) for name in SIGNATURE_FIELDS if message.get(name))
        if isinstance(content, list):
            for part in as_objects(content):
                self._thinking.append(thought := content_text(part.get("thinking")))
                self.say("reasoning", thought)
            content = content_text(content)
        if content and isinstance(content, str):
            self._read_text(content)
        for entry in as_objects(message.get("tool_calls")):
            self._read_call(entry, whole and not self._by_index)

    def _read_text(self, text: str) -> None:
        self._content.append(text)
        self._tags.feed(text)

    def _read_reasoning(self, message: dict[str, Any]) -> None:
        shown = ""  # servers that send it in two fields send the same text in both
        for name in REASONING_FIELDS:
            if isinstance(text := message.get(name), str):
                self._reasoning.setdefault(name, []).append(text)
                shown = shown or text
        details = as_objects(message.get("reasoning_details"))
        for detail in details:
            self._read_detail(detail)
        self.say("reasoning", shown or "".join(as_text(detail.get(key)) for detail in details for key in _DETAIL_TEXTS))

    def _read_detail(self, detail: dict[str, Any]) -> None:
        """OpenRouter streams one detail in pieces, its signature last, and wants it back whole."""
        last = self._details[-1][0] if self._details else {}
        continues = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if not (last and continues) or "data" in detail or last.get("signature"):
            self._details.append(({}, {}))
        fields, texts = self._details[-1]
        fields.update((key, value) for key, value in detail.items() if value or key not in fields)
        for key in _DETAIL_TEXTS:
            if isinstance(detail.get(key), str):
                texts.setdefault(key, []).append(detail[key])

    def _read_call(self, entry: dict[str, Any], whole: bool) -> None:
        function = as_object(entry.get("function"))
        index, call_id, name = as_count(entry.get("index")), as_text(entry.get("id")), as_text(function.get("name"))
        arguments = arguments_text(function.get("arguments"))
        if isinstance(function.get("arguments"), dict):
            self.quirks.add("arguments_as_object")
        call = None if whole else self._continued_call(index, call_id, name, arguments)
        if call is None:
            call = self.open_call(call_id, name)
            for key in () if whole else (index, call_id or object()):
                self.claim_key(key)
        call.id, call.name = call.id or call_id, call.name or name
        call.extra.update((key, entry[key]) for key in entry.keys() - {"index", "id", "type", "function"} if entry[key])
        self._by_id[call.id] = call
        if index is not None and not whole:
            self._by_index[index] = call
        self.add_arguments(call, arguments)

    def _continued_call(self, index: int | None, call_id: str, name: str, arguments: str) -> OpenCall | None:
        """`index` may be absent or always 0, and the id may be empty or repeated."""
        call = self._by_index.get(index) if index is not None else self.calls[-1] if self.calls else None
        if call is None:
            return None
        if call_id and call.id:
            return call if call_id == call.id else self._by_id.get(call_id)
        starts_another = name and call.name and (name != call.name or (arguments[:1] == "{" and _is_whole(call)))
        return None if starts_another else call

    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        content: Any = "".join(self._content)
        if thought := "".join(self._thinking):
            thinking = {"type": "thinking", "thinking": [{"type": "text", "text": thought}]}
            content = [thinking, *([{"type": "text", "text": content}] if content else [])]
        message: dict[str, Any] = {"role": "assistant", "content": content or (None if calls else "")}
        message |= {name: "".join(pieces) for name, pieces in self._reasoning.items()} | self._signatures
        if self._details:
            message["reasoning_details"] = [
                fields | {key: "".join(pieces) for key, pieces in texts.items()} for fields, texts in self._details
            ]
        if refusal := "".join(self.pieces["refusal"]):
            message["refusal"] = refusal
        if calls:
            message["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                | opened.extra
                for call, opened in zip(calls, self.calls, strict=True)
            ]
        return [message]

    def extras(self, items: list[Any]) -> list[str]:
        return name_extras(items[0])


def _is_whole(call: OpenCall) -> bool:
    try:
        jsontext.parse_strict("".join(call.pieces))
    except ValueError:
        return False
    return True
