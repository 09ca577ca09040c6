"""A Task to a request body, and a request body back to a Task."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab import limits
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Imported, Task
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.text import jsontext
from schemalab.wire.chat import request as chat
from schemalab.wire.messages import request as messages
from schemalab.wire.responses import request as responses
from schemalab.wire.shapes import as_object, as_objects, as_text
from schemalab.wire.spelling import Writing

_WRITERS = {"chat": chat.write, "responses": responses.write, "messages": messages.write}
_READERS = {"chat": chat.read, "responses": responses.read, "messages": messages.read}


@dataclass(frozen=True)
class Encoded:
    """A request body, the defaults and detours that it took, and what could not come along."""

    body: dict[str, Any]
    notes: tuple[str, ...] = ()
    left_behind: tuple[str, ...] = ()


def encode(task: Task, target: Target, server: str = "") -> Encoded:
    """`server` is the connection's origin: provider data goes back only to the server and model that gave it."""
    writing = Writing(target, server)
    body = _WRITERS[target.endpoint](task, writing)
    if imported := task.imported:
        as_read = Writing(replace(target, model=as_text(imported.body.get("model")), endpoint=imported.endpoint), "")
        baseline = _WRITERS[imported.endpoint](read_request(imported.body, imported.endpoint), as_read)
        if imported.endpoint == target.endpoint:
            body = _keep_unchanged(imported.body, baseline, body)
            writing.notes = [note for note in writing.notes if note not in as_read.notes]
        else:
            lost = (name for name in imported.body if name not in baseline and name != "stream")
            writing.left_behind += [f"{name} from the imported {imported.endpoint} request" for name in lost]
    if any(tool.built_in for tool in task.tools):
        writing.notes.append("A built-in tool is sent as written; it has no spelling in another format.")
    notes, left_behind = tuple(dict.fromkeys(writing.notes)), tuple(dict.fromkeys(writing.left_behind))
    return Encoded(_overlay(body, task.settings.extra), notes, left_behind)


def serialise(body: Any) -> bytes:
    """The bytes that are sent."""
    try:
        data = jsontext.compact(body).encode()
    except UnicodeEncodeError:
        raise SchemaLabError("The request holds half of a surrogate pair, which is not text.") from None
    if len(data) > limits.REQUEST_BYTES:
        raise SchemaLabError(f"The request is larger than the limit of {limits.describe_size(limits.REQUEST_BYTES)}.")
    return data


def read_request(body: dict[str, Any], endpoint: Endpoint | None = None) -> Task:
    """Reads any body, however wrong. Encoded unchanged for the same model and endpoint, it is that body again."""
    endpoint = endpoint or detect_endpoint(body)
    return replace(_READERS[endpoint](body), imported=Imported(endpoint, body))


def detect_endpoint(body: dict[str, Any]) -> Endpoint:
    """The format that a body is most like; a request under repair may mix spellings."""
    if "messages" not in body and body.keys() & {"input", "instructions", "text", "previous_response_id"}:
        return "responses"
    turns, tools = as_objects(body.get("messages")), as_objects(body.get("tools"))
    block_types = {as_text(block.get("type")) for turn in turns for block in as_objects(turn.get("content"))}
    is_claude = as_text(body.get("model")).startswith("claude")
    signs_of_chat = [
        *(name in body for name in ("response_format", "max_completion_tokens", "stream_options", "n", "seed")),
        "max_tokens" not in body,
        any(turn.get("role") in ("system", "developer", "tool") or "tool_calls" in turn for turn in turns),
        any("function" in tool for tool in tools),
        isinstance(body.get("tool_choice"), str),
        "image_url" in block_types,
    ]
    signs_of_messages = [
        *(name in body for name in ("system", "output_config", "output_format", "stop_sequences")),
        is_claude,
        any("input_schema" in tool for tool in tools),
        as_object(body.get("tool_choice")).get("type") in ("auto", "any", "tool"),
        bool(block_types & {"tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document"}),
    ]
    lead = sum(signs_of_messages) - sum(signs_of_chat)
    return "messages" if lead > 0 or (lead == 0 and is_claude) else "chat"


def _keep_unchanged(original: Any, baseline: Any, edited: Any) -> Any:
    """A three-way merge. `baseline` is how we would write `original`, so where `edited` equals it, nothing changed."""
    if _same(baseline, edited):
        return original
    if not all(isinstance(side, dict) for side in (original, baseline, edited)) or _same(original, baseline):
        return edited
    merged = {}
    for key, value in original.items():
        if key in edited:
            merged[key] = _keep_unchanged(value, baseline[key], edited[key]) if key in baseline else edited[key]
        elif key not in baseline:
            merged[key] = value
    for key, value in edited.items():
        if key not in original and not (key in baseline and _same(baseline[key], value)):
            merged[key] = value
    return merged


def _same(one: Any, other: Any) -> bool:
    """Key order counts, and so does the difference between 1 and true."""
    return bool(one == other) and jsontext.compact(one) == jsontext.compact(other)


def _overlay(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    return body | {
        key: _overlay(body[key], value) if isinstance(value, dict) and isinstance(body.get(key), dict) else value
        for key, value in extra.items()
    }
