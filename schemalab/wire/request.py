"""A Task to a request, and a request back to a Task."""

import json
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab import limits
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.request import Request
from schemalab.conversation.task import Task
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.text import folding, jsontext
from schemalab.wire.address import Address
from schemalab.wire.attachments import fitted
from schemalab.wire.messages.signing import stale_thinking_notes
from schemalab.wire.reasoning.reading import read_effort
from schemalab.wire.reasoning.writing import spell_reasoning
from schemalab.wire.registry import FORMATS
from schemalab.wire.shapes import as_object, as_text, placed, values_at
from schemalab.wire.spelling import Writing


@dataclass(frozen=True)
class Encoded:
    """A request, the defaults and detours that it took, and what could not come along."""

    request: Request
    notes: tuple[str, ...] = ()
    left_behind: tuple[str, ...] = ()

    @property
    def body(self) -> dict[str, Any]:
        return self.request.body


def encode(task: Task, target: Target, server: str = "") -> Encoded:
    """`server` is the connection's origin: provider data goes back only to the server and model that gave it."""
    spec, writing = FORMATS[target.endpoint], Writing(target, server)
    task = _with_ceiling(_with_portable_tools(task, writing), writing)
    task, reasoning = spell_reasoning(task, writing, model_of(task.imported) if task.imported else "")
    task = replace(task, turns=tuple(fitted(task.turns, spec.attaching, writing)))
    body = spec.write(_with_implied_strict(task, writing), writing)
    if task.imported:
        body = _as_imported(task.imported, body, writing)
    for place, value in reasoning.items():
        spelt = spec.layout(overlay(body, task.settings.extra), target).spelt(place)
        body = overlay(body, placed(spelt, value))
    if any(tool.built_in for tool in task.tools):
        writing.notes.append("A built-in tool is sent as written; it has no spelling in another format.")
    request = Request(
        target.endpoint,
        overlay(body, task.settings.extra),
        url_model=target.model if spec.route.names_model else "",
        url_stream=task.settings.stream and bool(spec.route.stream_path),
    )
    writing.notes += stale_thinking_notes(task, request, writing)
    return Encoded(request, tuple(dict.fromkeys(writing.notes)), tuple(dict.fromkeys(writing.left_behind)))


def _with_portable_tools(task: Task, writing: Writing) -> Task:
    """A built-in tool in a spelling that only one format has stays with that format."""
    kept = []
    for tool in task.tools:
        if tool.built_in and tool.spelling not in ("other", writing.target.endpoint):
            writing.left_behind.append(f"{tool.name}, which only {tool.spelling} has")
        else:
            kept.append(tool)
    return replace(task, tools=tuple(kept))


def _with_implied_strict(task: Task, writing: Writing) -> Task:
    """Where a provider reads an absent `strict` as true, a request stays strict when it moves to another format."""
    imported, target = task.imported, writing.target
    if not imported or imported.endpoint == target.endpoint or task.output.strict:
        return task
    outputs = FORMATS[imported.endpoint].layout(imported.body, replace(target, endpoint=imported.endpoint)).outputs
    if not (outputs and outputs[0].output.strict) or read_request(imported).output.strict:
        return task
    writing.notes.append(f"The imported request leaves strict out, which {target.facts.label} reads as true.")
    return replace(task, output=replace(task.output, strict=True))


def _as_imported(imported: Request, body: dict[str, Any], writing: Writing) -> dict[str, Any]:
    """In its own format the imported body stands wherever `body` changes nothing. Elsewhere its losses are listed."""
    spec = FORMATS[imported.endpoint]
    as_read = Writing(replace(writing.target, model=model_of(imported), endpoint=imported.endpoint), "")
    groups: dict[str, Any] = {name: {} for name in spec.groups if isinstance(imported.body.get(name), dict)}
    baseline = groups | spec.write(read_request(imported), as_read)
    if imported.endpoint == writing.target.endpoint:
        writing.notes = [note for note in writing.notes if note not in as_read.notes]
        merged: dict[str, Any] = _keep_unchanged(imported.body, baseline, groups | body)
        return merged
    lost = [name for name, value in imported.body.items() if name not in baseline and name != "stream" and value != []]
    lost += [f"{group}.{name}" for group in groups for name in imported.body[group] if name not in baseline[group]]
    writing.left_behind += [f"{name} from the imported {imported.endpoint} request" for name in lost]
    return body


def _with_ceiling(task: Task, writing: Writing) -> Task:
    ceiling, settings = writing.target.token_ceiling, task.settings
    in_extra = values_at(settings.extra, FORMATS[writing.target.endpoint].token_limits)
    if ceiling is None or settings.max_tokens is not None or in_extra:
        return task
    writing.notes.append(f"No token limit is set, so the host's ceiling of {ceiling} is sent.")
    return replace(task, settings=replace(settings, max_tokens=ceiling))


def serialise(body: Any) -> bytes:
    """The bytes that are sent, but for files that are folded."""
    try:
        data = jsontext.compact(body).encode()
    except UnicodeEncodeError:
        raise SchemaLabError("The request holds half of a surrogate pair, which is not text.") from None
    if folding.unfolded_size(data) > limits.REQUEST_BYTES:
        raise SchemaLabError(f"The request is larger than the limit of {limits.describe_size(limits.REQUEST_BYTES)}.")
    return data


def read_request(request: Request) -> Task:
    """Reads any body, however wrong. Encoded unchanged for the same model and endpoint, it is that request again."""
    task = FORMATS[request.endpoint].read(request.body)
    settings = replace(task.settings, stream=is_streamed(request), reasoning=read_effort(request))
    return replace(task, settings=settings, imported=request)


def request_of(exchange: Exchange) -> Request:
    try:
        body = as_object(json.loads(exchange.request))
    except ValueError:  # masking a key that was pasted into it can break it
        body = {}
    address = FORMATS[exchange.endpoint].route.read(exchange.url) or Address("")
    return Request(exchange.endpoint, body, address.model, address.stream)


def model_of(request: Request) -> str:
    in_body = "" if FORMATS[request.endpoint].route.names_model else as_text(request.body.get("model"))
    return in_body or request.url_model


def is_streamed(request: Request) -> bool:
    spec = FORMATS[request.endpoint]
    if spec.route.stream_path:
        return request.url_stream
    asked = request.body.get("stream")
    return spec.streams_by_default if asked is None else asked is True


def path_of(request: Request) -> str:
    """It follows `Route.root`, and may end in a query."""
    return FORMATS[request.endpoint].route.path_for(request.url_model, request.url_stream)


def url_of(request: Request, base_url: str) -> str:
    route = FORMATS[request.endpoint].route
    if route.names_model and not request.url_model:
        raise SchemaLabError(
            f"A {request.endpoint} request names its model in the URL. Give the whole URL, or the model."
        )
    return route.url(base_url, path_of(request))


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


def overlay(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    return body | {
        key: overlay(body[key], value) if isinstance(value, dict) and isinstance(body.get(key), dict) else value
        for key, value in extra.items()
    }
