"""The reasoning setting as the fields of a body. Whatever is not sent as it was asked for gets a note."""

import re
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.effort import Effort
from schemalab.conversation.request import Request
from schemalab.conversation.task import Settings, Task
from schemalab.providers import ReasoningSpelling, Target
from schemalab.providers.reasoning import reasoning_spelling
from schemalab.text import pointer
from schemalab.wire.reasoning.nearest import nearest, tokens_for
from schemalab.wire.reasoning.reading import read_effort, reasoning_fields
from schemalab.wire.registry import FORMATS
from schemalab.wire.shapes import as_count, values_at
from schemalab.wire.spelling import Writing

ANSWER_TOKENS = 2048  # beside the reasoning, in a token limit of our own
_OWN_OBJECT = re.compile("/(thinking|reasoning)")
_AMOUNT = "$"  # in a spelling, the level or the budget


def spell_reasoning(task: Task, writing: Writing, imported_model: str) -> tuple[Task, dict[str, Any]]:
    """The fields by their pointers, and the task made ready for them. An import that says the same is left alone."""
    settings, imported, target = task.settings, task.imported, writing.target
    asked = None if settings.reasoning == "default" else settings.reasoning
    if imported and settings.reasoning is None and (asked := read_effort(imported)):
        writing.notes.append(f"The imported request has its own setting for reasoning: {_in_words(asked)}.")
    if imported and _says_the_same(imported, imported_model, asked, target):
        return task, {}
    settings, fields = _spell(asked, settings, writing) if asked else (settings, {})
    imported = imported and _without_reasoning(imported, fields, asked, writing)
    return replace(task, settings=settings, imported=imported), fields


def reasoning_remark(settings: Settings, target: Target) -> str:
    """Why the setting does not go to this target just as it was asked for, or "" if it does."""
    if (asked := settings.reasoning) is None or asked == "default":
        return ""
    spelling = reasoning_spelling(target)
    if (sent := nearest(asked, spelling, _token_limit(settings, target))) == asked:
        return ""
    model = f"{target.model} on {target.endpoint}"
    if target.reported.reasoning is False:
        return "" if asked == "off" else f"Its server says that {target.model} cannot reason, so no setting is sent."
    if sent is None and spelling.budget:
        return f"The token limit is too low for {model} to reason, so the reasoning setting is not sent."
    if sent is None:
        return f"We know of no setting for reasoning that {model} takes, so none is sent."
    if asked == "off":
        return f"{model} cannot stop reasoning, so a low setting is sent: {_in_words(sent)}."
    lack = f"As far as we know, {model} does not take {_in_words(asked)} for reasoning"
    return f"{lack}, so the nearest is sent: {_in_words(sent)}."


def _spell(asked: Effort, settings: Settings, writing: Writing) -> tuple[Settings, dict[str, Any]]:
    spelling, limit = reasoning_spelling(writing.target), _token_limit(settings, writing.target)
    writing.notes += filter(None, [reasoning_remark(replace(settings, reasoning=asked), writing.target), spelling.note])
    if (sent := nearest(asked, spelling, limit)) is None:
        return settings, {}
    if limit is None and spelling.needs_room and sent != "off":
        settings = replace(settings, max_tokens=tokens_for(sent) + ANSWER_TOKENS)
        writing.notes.append(f"Reasoning counts against the token limit, so a limit of {settings.max_tokens} is sent.")
    return settings, _fields(sent, spelling)


def _fields(effort: Effort | None, spelling: ReasoningSpelling) -> dict[str, Any]:
    switches = {None: {}, "off": spelling.off, "on": spelling.on}
    fields = spelling.budget if isinstance(effort, int) else switches.get(effort, spelling.level)
    return {f"/{path}": effort if value == _AMOUNT else value for path, value in (fields or {}).items()}


def _token_limit(settings: Settings, target: Target) -> int | None:
    in_extra = values_at(settings.extra, FORMATS[target.endpoint].token_limits).values()
    return next(map(as_count, in_extra), settings.max_tokens)


def _says_the_same(imported: Request, model: str, asked: Effort | None, target: Target) -> bool:
    if asked != read_effort(imported):
        return False
    if asked is None:
        return True
    spellings = [reasoning_spelling(each) for each in (target, replace(target, model=model))]
    now, then = (_fields(nearest(asked, each, None), each) for each in spellings)
    return imported.endpoint == target.endpoint and now == then


def _without_reasoning(imported: Request, fields: dict[str, Any], asked: Effort | None, writing: Writing) -> Request:
    """The other fields of an object for reasoning belong to its `type` and its format, and go when one changes."""
    body, origin = imported.body, f"from the imported {imported.endpoint} request"
    found, is_carried = reasoning_fields(imported), asked == read_effort(imported)
    for place, effort in found.items():
        if is_carried and effort not in (asked, "on"):
            writing.left_behind.append(f"{_dotted(place)} {origin}")
        body = _without(body, pointer.split(place))
    for place, kind in values_at(imported.body, found).items():
        holder, _, name = place.rpartition("/")
        is_moved = imported.endpoint != writing.target.endpoint and _OWN_OBJECT.search(holder)
        if (is_moved or (name == "type" and fields.get(place) != kind)) and (rest := values_at(body, [holder])):
            writing.left_behind += [f"{_dotted(holder)}.{other} {origin}" for other in rest[holder]]
            body = _without(body, pointer.split(holder))
    return imported.with_body(body)


def _without(holder: dict[str, Any], steps: list[str]) -> dict[str, Any]:
    """A copy, without the objects that this leaves empty."""
    name, *inner = steps
    if inner and (rest := _without(holder[name], inner)):
        return holder | {name: rest}
    return {key: value for key, value in holder.items() if key != name}


def _dotted(place: str) -> str:
    return ".".join(pointer.split(place))


def _in_words(effort: Effort) -> str:
    return f"a budget of {effort} tokens" if isinstance(effort, int) else f'"{effort}"'
