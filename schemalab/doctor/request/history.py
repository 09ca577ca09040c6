"""Checks of each turn: its spelling, its content, and the signatures that must come back with it."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from schemalab import wire
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Task
from schemalab.doctor.request import edits
from schemalab.doctor.request.faults import Fault
from schemalab.doctor.request.fields import retyping
from schemalab.doctor.request.layout import Layout
from schemalab.doctor.request.pairs import Half, halves_of, members
from schemalab.text import jsontext
from schemalab.wire.shapes import as_object, as_objects, as_text, content_text

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_ROLES_MEANT = {"human": "user", "model": "assistant", "ai": "assistant", "bot": "assistant"}
_UNCHECKED_SIGNATURE = "skip_thought_signature_validator"  # Google's stand-in for calls that Gemini did not make


def history_faults(layout: Layout) -> Iterator[Fault]:
    history = layout.history
    for index, block in members(layout.body, "system"):
        if block.get("type") == "text" and not as_text(block.get("text")).strip():
            yield Fault("empty-text", f"/system/{index}", partial(edits.splice, layout.body["system"], block))
    questions = [index for index, item in members(layout.body, layout.history_field) if _is_question(item)]
    for index, item in enumerate(history):
        place = f"/{layout.history_field}/{index}"
        if not isinstance(item, dict):
            yield Fault("wrong-type", place, name=f"{layout.history_field}[{index}]", wanted="an object")
        elif foreign := _foreign_spelling(item, layout.endpoint):
            mend = partial(_translate, layout, item, foreign[0])
            yield Fault("foreign-turn", place + foreign[1], mend, spelling=foreign[0])
        else:
            halves = list(halves_of(item, place))
            yield from _role_faults(layout, item, place)
            yield from _content_faults(layout, item, place, is_last=index == len(history) - 1)
            for half in halves:
                yield from _payload_faults(half)
            if layout.endpoint == "responses":
                yield from _reasoning_faults(layout, index, place)
            elif calls := [half for half in halves if half.is_call]:
                yield from _signature_faults(layout, calls, place, is_current=not questions or index > questions[-1])


def _is_question(item: dict[str, Any]) -> bool:
    return item.get("role") == "user" and not any(halves_of(item, ""))


def _foreign_spelling(item: dict[str, Any], endpoint: Endpoint) -> tuple[Endpoint, str] | None:
    """The endpoint that spells a turn like this, and the place in the turn that shows it."""
    if endpoint != "chat" and (item.get("role") == "tool" or item.get("tool_calls")):
        return "chat", "" if item.get("role") == "tool" else "/tool_calls"
    if endpoint != "responses" and item.get("type") in ("function_call", "function_call_output"):
        return "responses", ""
    blocks = (index for index, block in members(item, "content") if block.get("type") in ("tool_use", "tool_result"))
    first = next(blocks, None)
    return ("messages", f"/content/{first}") if endpoint != "messages" and first is not None else None


def _translate(layout: Layout, item: dict[str, Any], spelling: Endpoint) -> None:
    turns = wire.read_request(wire.Request(spelling, {"input": [item], "messages": [item]})).turns
    written = wire.encode(Task(turns), layout.target).body
    edits.splice(layout.history, item, *written.get("messages", written.get("input", ())))


def _role_faults(layout: Layout, item: dict[str, Any], place: str) -> Iterator[Fault]:
    role = item.get("role")
    if layout.endpoint == "responses" and item.get("type", "message") != "message":
        return
    if layout.endpoint == "messages" and role in ("system", "developer"):
        yield Fault("system-turn", place, partial(_to_system_field, layout, item))
    elif role not in _ROLES:
        meant = _ROLES_MEANT.get(name := as_text(role).strip().lower(), name)
        mend = partial(item.update, role=meant) if meant in _ROLES else None
        yield Fault("role", place + "/role" * ("role" in item), mend, value=jsontext.excerpt(role))


def _to_system_field(layout: Layout, item: dict[str, Any]) -> None:
    edits.splice(layout.history, item)
    edits.add_instruction(layout, content_text(item.get("content")))


def _content_faults(layout: Layout, item: dict[str, Any], place: str, is_last: bool) -> Iterator[Fault]:
    content, role, endpoint, history = item.get("content"), item.get("role"), layout.endpoint, layout.history
    if item.get("tool_calls") == []:
        yield Fault("empty-calls", f"{place}/tool_calls", partial(item.pop, "tool_calls"))
    elif not isinstance(item.get("tool_calls"), list | None):
        mend = retyping(item, "tool_calls", (list,))
        yield Fault("wrong-type", f"{place}/tool_calls", mend, name="tool_calls", wanted="an array")
    if role not in ("system", "developer", "user", "assistant"):
        return
    here = place + "/content" * ("content" in item)
    if not isinstance(content, str | list | None):
        serialise = partial(item.update, content=jsontext.compact(content))
        yield Fault("wrong-type", here, serialise, name="content", wanted="a string or an array")
    elif endpoint == "messages" and not content and not (is_last and role == "assistant"):
        yield Fault("empty-turn", here, partial(edits.splice, history, item))
    elif content is None and not item.keys() & {"tool_calls", "function_call", "refusal", "audio"}:
        yield Fault("no-content", here, partial(item.update, content=""))
    for index, block in members(item, "content"):
        yield from _block_faults(layout, item, block, f"{here}/{index}")


def _block_faults(layout: Layout, item: dict[str, Any], block: dict[str, Any], place: str) -> Iterator[Fault]:
    kind, remove = block.get("type"), partial(edits.remove_block, layout.history, item, block)
    if kind in ("text", "input_text", "output_text"):
        own = (
            "text" if layout.endpoint != "responses" else "output_text" if item["role"] == "assistant" else "input_text"
        )
        if kind != own:
            yield Fault("text-part-type", f"{place}/type", partial(block.update, type=own), kind=kind, own=own)
        elif layout.endpoint == "messages" and not as_text(block.get("text")).strip():
            yield Fault("empty-text", place, remove)
    elif kind == "thinking" and layout.endpoint == "messages":
        signature = as_text(block.get("signature"))
        suspicion = "bad-signature" if re.fullmatch(r"[A-Za-z0-9+/=]{64,}", signature) else "odd-signature"
        yield Fault(suspicion if signature else "no-signature", place, remove)
    elif kind == "tool_result":
        for index, inner in members(block, "content"):
            if inner.get("type") == "text" and not inner.get("text"):
                yield Fault("empty-text", f"{place}/content/{index}", partial(edits.splice, block["content"], inner))


def _payload_faults(half: Half) -> Iterator[Fault]:
    value, place = half.value, half.pointer
    if not half.is_call:
        key = "output" if half.id_key == "call_id" else "content"
        given = value.get(key, "" if half.id_key == "tool_use_id" else None)
        is_parts = isinstance(given, list) and all("type" in as_object(part) for part in given)
        if not isinstance(given, str) and not is_parts:
            mend = partial(value.update, {key: "" if given is None else jsontext.compact(given)})
            yield Fault("result-not-text", place + f"/{key}" * (key in value), mend)
    elif value.get("type") == "tool_use":
        if not isinstance(value.get("input"), dict):
            parse = retyping(value, "input", (dict,)) if value.get("input") else partial(value.update, input={})
            yield Fault("input-not-object", place + "/input" * ("input" in value), parse)
    elif value.get("type") in (None, "function", "function_call"):
        if isinstance(value.get("function"), dict):
            value, place = value["function"], f"{place}/function"
        if not isinstance(arguments := value.get("arguments"), str):
            mend = partial(value.update, arguments=jsontext.compact({} if arguments is None else arguments))
            yield Fault("arguments-not-text", place + "/arguments" * ("arguments" in value), mend)


def _signature_faults(layout: Layout, calls: list[Half], place: str, is_current: bool) -> Iterator[Fault]:
    first, body = calls[0], layout.body
    if layout.endpoint == "messages":
        thinks = any("thinking" in as_text(block.get("type")) for block in as_objects(first.item.get("content")))
        if is_current and not thinks and as_object(body.get("thinking")).get("type") == "enabled":
            yield Fault("thinking-dropped", place, partial(body.pop, "thinking", None))
        return
    # Of parallel calls, only the first is signed.
    if not as_object(as_object(first.value.get("extra_content")).get("google")).get("thought_signature"):
        mend = partial(first.value.update, extra_content={"google": {"thought_signature": _UNCHECKED_SIGNATURE}})
        name = as_object(first.value.get("function")).get("name")
        yield Fault(
            "no-thought-signature" if is_current else "no-old-thought-signature", first.pointer, mend, name=name
        )
    if "reasoning_content" not in first.item:
        yield Fault("reasoning-dropped", place)


def _reasoning_faults(layout: Layout, index: int, place: str) -> Iterator[Fault]:
    history = layout.history
    item, following = history[index], as_object(history[index + 1] if index + 1 < len(history) else None)
    identifier = as_text(item.get("id"))
    if item.get("type") != "reasoning":
        if identifier:
            yield Fault("reasoning-item-dropped", place, partial(item.pop, "id"), id=identifier)
        return
    remove = partial(edits.splice, history, item)
    if not item.get("encrypted_content") and not item.get("content"):
        yield Fault(
            "reasoning-not-stored" if layout.body.get("store") is False else "reasoning-gone",
            place,
            remove,
            id=identifier,
        )
    if not following or following.get("role") == "user":
        yield Fault("reasoning-alone", place, remove, id=identifier)
