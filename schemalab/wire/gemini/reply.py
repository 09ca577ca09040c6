from typing import Any, NamedTuple

from schemalab.conversation.reply import StopKind
from schemalab.conversation.turns import Call
from schemalab.text import jsontext
from schemalab.wire.assembly import Assembler, OpenCall
from schemalab.wire.gemini.contents import name_extras
from schemalab.wire.gemini.names import field, listed, name_in
from schemalab.wire.gemini.partial_args import PartialArguments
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


_PIECE_FIELDS = {"partialArgs", "partial_args", "willContinue", "will_continue"}


class _CallInPieces(NamedTuple):
    call: OpenCall
    part: dict[str, Any]  # that goes back, once it has the whole arguments
    arguments: PartialArguments


class GeminiAssembler(Assembler):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[tuple[dict[str, Any], list[str]]] = []  # each with the texts that continue it
        self._in_pieces: _CallInPieces | None = None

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
                "input_tokens": total(field(usage, "promptTokenCount"), field(usage, "toolUsePromptTokenCount")),
                "cached_tokens": field(usage, "cachedContentTokenCount"),
                "output_tokens": total(field(usage, "candidatesTokenCount"), field(usage, "thoughtsTokenCount")),
                "reasoning_tokens": field(usage, "thoughtsTokenCount"),
            }
        )

    def read_whole(self, payload: dict[str, Any]) -> None:
        self.read_event(payload)

    def close(self) -> None:
        self._end_pieces(is_whole=False)
        super().close()

    def _read_candidate(self, candidate: dict[str, Any]) -> None:
        for part in listed(field(candidate.get("content"), "parts")):
            self._read_part(part)
        self.stop_detail = as_text(field(candidate, "finishMessage")) or self.stop_detail
        if reason := field(candidate, "finishReason"):
            self._end_pieces(is_whole=reason == "STOP")
        self.set_stop(reason)

    def _read_part(self, part: dict[str, Any]) -> None:
        call = as_object(field(part, "functionCall"))
        is_continuation = self._in_pieces and field(part, "functionCall") is not None and not call.get("name")
        if is_continuation or field(call, "willContinue") or field(call, "partialArgs"):
            self._read_pieces(part, call)
            return
        if call:
            self._end_pieces(is_whole=True)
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

    def _read_pieces(self, part: dict[str, Any], call: dict[str, Any]) -> None:
        """The first part of a call has its name, and the last lacks `willContinue`. They go back as one part."""
        key = name_in(part, "functionCall")
        if call.get("name") or self._in_pieces is None:
            self._end_pieces(is_whole=True)
            whole = part | {key: {name: value for name, value in call.items() if name not in _PIECE_FIELDS}}
            opened = self.open_call(as_text(call.get("id")), as_text(call.get("name")))
            self._in_pieces = _CallInPieces(opened, whole, PartialArguments())
            self._parts.append((whole, []))
        self._in_pieces.part.update({name: value for name, value in part.items() if name != key})  # a late signature
        try:
            self._in_pieces.arguments.add(call)
        except ValueError as error:
            self.fail(f"The partialArgs cannot be read: {error}.")
        if not field(call, "willContinue"):
            self._end_pieces(is_whole=True)

    def _end_pieces(self, is_whole: bool) -> None:
        if self._in_pieces is None:
            return
        (opened, part, pieces), self._in_pieces = self._in_pieces, None
        call = field(part, "functionCall")
        try:
            call["args"] = pieces.joined(call.get("args"))
        except ValueError as error:
            self.fail(f"The partialArgs cannot be read: {error}.")
            return
        text = jsontext.compact(call["args"])
        self.add_arguments(opened, text if is_whole else text.rstrip('"]}'))  # what was cut off must not parse

    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        parts = [part | {"text": part["text"] + "".join(more)} if more else part for part, more in self._parts]
        return [{"role": "model", "parts": parts}] if parts else []

    def extras(self, items: list[Any]) -> list[str]:
        return [name for item in items for name in name_extras(item)]


def _is_plain_text(part: dict[str, Any]) -> bool:
    return isinstance(part.get("text"), str) and part.keys() <= {"text", "thought"}
