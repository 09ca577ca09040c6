"""Turns as `contents`, and back."""

from base64 import b64encode
from typing import Any

from schemalab.conversation.turns import Call, Part, Reasoning, Result, Role, Text, Turn
from schemalab.schema.openapi_subset import snake_case
from schemalab.text import jsontext
from schemalab.wire import spelling
from schemalab.wire.attachments import read_attached, said
from schemalab.wire.body.signatures import UNCHECKED
from schemalab.wire.gemini import attachments
from schemalab.wire.gemini.names import field, listed
from schemalab.wire.shapes import arguments_text, as_object, as_text

# What Google documents for a call that Gemini did not make. The field holds bytes, hence base64.
STAND_IN_SIGNATURE = b64encode(UNCHECKED.encode()).decode()
_PORTABLE = {"text", "function_call", "function_response"}
_EXTRA_NAMES = {"thought": "thoughts", "thought_signature": "a thought signature"}


def write(turns: tuple[Turn, ...], writing: spelling.Writing) -> list[Any]:
    contents: list[Any] = []
    calls: dict[str, tuple[int, str]] = {}  # the latest round's, by id: position and name
    issued_ids: set[str] = set()  # a result carries an id only if its call does
    for turn in turns:
        if not writing.stays_in_place(turn):
            continue
        if (native := writing.native_items(turn)) is not None:
            contents += native
            issued_ids.update(as_text(field(field(part, "functionCall"), "id")) for part in _parts_of(native))
        elif parts := [*_responses(turn, calls, issued_ids), *_said(turn), *_calls(turn, writing)]:
            contents.append({"role": "model" if turn.role == "assistant" else "user", "parts": parts})
        calls = {call.id: (position, call.name) for position, call in enumerate(turn.calls)} or calls
    return contents


def _parts_of(contents: list[Any]) -> list[dict[str, Any]]:
    return [part for content in contents for part in listed(field(content, "parts"))]


def _said(turn: Turn) -> list[Any]:
    if turn.attachments:
        return said(turn, lambda text: {"text": text}, attachments.write)
    return [{"text": turn.text}] if turn.text or turn.role == "user" else []


def _calls(turn: Turn, writing: spelling.Writing) -> list[Any]:
    parts: list[Any] = [
        {"functionCall": {"name": call.name, "args": writing.arguments_object(call)}} for call in turn.calls
    ]
    if parts and "thought-signatures" in writing.target.traits:
        writing.notes.append("Calls that this model did not make carry Google's stand-in for a thought signature.")
        parts[0]["thoughtSignature"] = STAND_IN_SIGNATURE
    return parts


def _responses(turn: Turn, calls: dict[str, tuple[int, str]], issued_ids: set[str]) -> list[Any]:
    """In the order of the calls, which is all that pairs them where there are no ids."""
    parts = []
    for result in sorted(turn.results, key=lambda result: calls.get(result.call_id, (len(calls), ""))):
        identity = {"id": result.call_id} if result.call_id in issued_ids else {}
        name = calls[result.call_id][1] if result.call_id in calls else result.call_id
        fields = {"name": name, "response": _response(result)}
        attached = {"parts": [*map(attachments.write, result.attachments)]} if result.attachments else {}
        parts.append({"functionResponse": identity | fields | attached})
    return parts


def _response(result: Result) -> dict[str, Any]:
    """It must be an object."""
    if result.failed:
        return {"error": result.content}
    try:
        value = jsontext.parse_strict(result.content)
    except ValueError:
        value = None
    return value if isinstance(value, dict) else {"output": result.content}


def read(contents: Any) -> list[Turn]:
    if isinstance(contents, str):  # the SDKs' shorthand
        return [Turn.say("user", contents)]
    ids = spelling.CallIds()
    return [_turn(content, ids) for content in listed(contents)]


def _turn(content: dict[str, Any], ids: spelling.CallIds) -> Turn:
    parts = [_part(part, ids) for part in listed(content.get("parts"))]
    role: Role = "assistant" if content.get("role") in ("model", "assistant") else "user"
    if any(isinstance(part, Result) for part in parts):
        role = "tool"
    return spelling.imported_turn(role, parts, "gemini", content, name_extras(content))


def _part(part: dict[str, Any], ids: spelling.CallIds) -> Part:
    if call := as_object(field(part, "functionCall")):
        name = as_text(call.get("name"))
        return Call(ids.of_call(call.get("id"), name), name, arguments_text(call.get("args")) or "{}")
    if result := as_object(field(part, "functionResponse")):
        response = as_object(result.get("response"))
        is_wrapped = response.keys() in ({"output"}, {"error"})
        content = arguments_text(next(iter(response.values())) if is_wrapped else result.get("response"))
        call_id = ids.of_result(result.get("id"), as_text(result.get("name")))
        attached = read_attached(listed(result.get("parts")), attachments.read)
        return Result(call_id, content, response.keys() == {"error"}, attached)
    if attachment := attachments.read(part):
        return attachment
    text = as_text(part.get("text"))
    return Reasoning(text) if part.get("thought") else Text(text)


def name_extras(content: dict[str, Any]) -> list[str]:
    parts = listed(content.get("parts"))
    parts += [inner for part in parts for inner in listed(field(field(part, "functionResponse"), "parts"))]
    is_users = content.get("role") not in ("model", "assistant")
    names = (
        snake_case(name)
        for part in parts
        for name, value in part.items()
        if value and not (is_users and attachments.read({name: value}))
    )
    return [_EXTRA_NAMES.get(name, f"{name} content") for name in names if name not in _PORTABLE]
