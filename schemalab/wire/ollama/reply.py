from typing import Any

from schemalab.conversation.reply import StopKind
from schemalab.conversation.turns import Call
from schemalab.wire.assembly import Assembler
from schemalab.wire.ollama.request import name_extras
from schemalab.wire.shapes import as_object, as_objects, as_text, without_none
from schemalab.wire.think_tags import ThinkTags

STOP_KINDS: dict[str, StopKind] = {
    "stop": "finished",
    "length": "token_limit",
    "load": "unfinished",  # a request with no messages only loads or unloads the model
    "unload": "unfinished",
}


class OllamaAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._tags = ThinkTags(self.say, self.quirks)
        self._said: dict[str, list[str]] = {"content": [], "thinking": []}  # as it came, think tags included
        self._entries: list[dict[str, Any]] = []

    @staticmethod
    def recognises(payload: dict[str, Any]) -> bool:
        return "done" in payload and isinstance(payload.get("message"), dict)

    def read_event(self, payload: dict[str, Any]) -> None:
        self.reply_id = self.reply_id or as_text(payload.get("created_at"))
        message = as_object(payload.get("message"))
        for name, pieces in self._said.items():
            pieces.append(as_text(message.get(name)))
        self.say("reasoning", message.get("thinking"))
        self._tags.feed(as_text(message.get("content")))
        for entry in as_objects(message.get("tool_calls")):  # each comes whole
            function = as_object(entry.get("function"))
            call = self.open_call(as_text(entry.get("id")), as_text(function.get("name")))
            self.add_argument_object(call, function.get("arguments"))
            self._entries.append(entry)
        if payload.get("done") is True:
            self.set_stop(payload.get("done_reason"))
            self.set_usage(
                {"input_tokens": payload.get("prompt_eval_count"), "output_tokens": payload.get("eval_count")}
            )
            self.mark_finished()

    def read_whole(self, payload: dict[str, Any]) -> None:
        self.read_event(payload)

    def close(self) -> None:
        self._tags.close()

    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        message = {
            "role": "assistant",
            "content": "".join(self._said["content"]),
            "thinking": "".join(self._said["thinking"]) or None,
            "tool_calls": [entry | {"id": call.id} for entry, call in zip(self._entries, calls, strict=True)] or None,
        }
        return [without_none(message)]

    def extras(self, items: list[Any]) -> list[str]:
        return name_extras(items[0])
