from typing import Any

from schemalab.conversation.reply import StopKind
from schemalab.conversation.turns import Call
from schemalab.wire.assembly import Assembler
from schemalab.wire.gemini.contents import name_extras
from schemalab.wire.gemini.names import field, listed
from schemalab.wire.shapes import as_count, as_object, as_objects, as_text, total

STOP_KINDS: dict[str, StopKind] = {
    "stop": "finished",
    "max_tokens": "token_limit",
    "continuation": "token_limit",
    "safety": "refused",
    "recitation": "refused",
    "language": "refused",
    "blocklist": "refused",
    "prohibited_content": "refused",
    "spii": "refused",
    "image_safety": "refused",
    "image_prohibited_content": "refused",
    "image_recitation": "refused",
    "escalation": "refused",
    "pup_limited_disabled": "refused",
    "model_armor": "refused",
    "jailbreak": "refused",
    "malformed_function_call": "failed",
    "malformed_response": "failed",
    "unexpected_tool_call": "failed",
    "too_many_tool_calls": "failed",
    "missing_thought_signature": "failed",
    "no_image": "failed",
    "image_other": "failed",
    "other": "unfinished",
}


class GeminiAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[tuple[dict[str, Any], list[str]]] = []  # each with the texts that continue it

    @staticmethod
    def recognises(payload: dict[str, Any]) -> bool:
        return "candidates" in payload or any(field(payload, name) for name in ("promptFeedback", "usageMetadata"))

    def read_event(self, payload: dict[str, Any]) -> None:
        self.reply_id = self.reply_id or as_text(field(payload, "responseId"))
        for position, candidate in enumerate(as_objects(payload.get("candidates"))):
            self.choice(as_count(candidate.get("index")) or position)._read_candidate(candidate)
        feedback = field(payload, "promptFeedback")
        if reason := as_text(field(feedback, "blockReason")):
            self.say("refusal", field(feedback, "blockReasonMessage") or f"The prompt was blocked: {reason}.")
            self.set_stop(reason)
        usage = field(payload, "usageMetadata")
        self.set_usage(
            {
                "input_tokens": field(usage, "promptTokenCount"),
                "output_tokens": total(field(usage, "candidatesTokenCount"), field(usage, "thoughtsTokenCount")),
                "output_tokens_details": {"reasoning_tokens": field(usage, "thoughtsTokenCount")},
            }
        )

    def read_whole(self, payload: dict[str, Any]) -> None:
        self.read_event(payload)

    def _read_candidate(self, candidate: dict[str, Any]) -> None:
        for part in listed(field(candidate.get("content"), "parts")):
            self._read_part(part)
        self.stop_detail = as_text(field(candidate, "finishMessage")) or self.stop_detail
        self.set_stop(field(candidate, "finishReason"))

    def _read_part(self, part: dict[str, Any]) -> None:
        if call := as_object(field(part, "functionCall")):
            if field(call, "willContinue") or field(call, "partialArgs"):
                self.fail(
                    "The arguments come as partialArgs, which are not read. Turn off streamFunctionCallArguments."
                )
            opened = self.open_call(as_text(call.get("id")), as_text(call.get("name")))
            self.add_argument_object(opened, call.get("args"))
        self.say("reasoning" if part.get("thought") else "text", part.get("text"))
        last = self._parts[-1][0] if self._parts else {}
        if not _is_plain_text(part):  # a part with a signature goes back as it came, joined to nothing
            self._parts.append((part, []))
        elif _is_plain_text(last) and last.get("thought") == part.get("thought"):
            self._parts[-1][1].append(part["text"])
        elif part["text"]:
            self._parts.append((part, []))

    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        parts = [part | {"text": part["text"] + "".join(more)} if more else part for part, more in self._parts]
        return [{"role": "model", "parts": parts}] if parts else []

    def extras(self, items: list[Any]) -> list[str]:
        return [name for item in items for name in name_extras(item)]


def _is_plain_text(part: dict[str, Any]) -> bool:
    return isinstance(part.get("text"), str) and part.keys() <= {"text", "thought"}
