"""Drafts as version 1 stored them -> today's shapes. Each step leaves a newer shape as it is."""

import re
from typing import Any, TypeVar

import msgspec

from schemalab.conversation.turns import Conversation, Text, Turn
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import OutputDraft, ToolsDraft

Stored = TypeVar("Stored")
Section = dict[str, Any]


def upgraded(sections: Any) -> Any:
    """`sections` is the plain JSON of a workspace or a snapshot. What is damaged is left for its reader to report."""
    if not isinstance(sections, dict):
        return sections
    return {name: upgraded_section(name, section) for name, section in sections.items()}


def upgraded_section(name: str, section: Any) -> Any:
    step = {"output": _output, "tools": _tools, "doctor": _doctor, "compare": _compare}.get(name)
    if not (step and isinstance(section, dict)):
        return section
    return _read_again(name, step(section)) if section.get("imported") else step(section)


def decode(data: bytes, shape: type[Stored]) -> Stored:
    return msgspec.convert(upgraded(msgspec.json.decode(data)), shape, str_keys=True)


def _output(section: Section) -> Section:
    """Imported turns were a list of their own, and are now a conversation, as on Tools."""
    if "history" not in section:
        return section
    return _without(section, "history") | {"conversation": {"branches": [section["history"]]}}


def _tools(section: Section) -> Section:
    """Unsent results and messages showed on every branch. They go to the one that was in view."""
    conversation = section.get("conversation")
    branch = f"branch-{conversation.get('current', 0) if isinstance(conversation, dict) else 0}/"
    return section | {
        name: {key if key.startswith("branch-") else branch + key: value for key, value in unsent.items()}
        for name in ("edits", "messages")
        if isinstance(unsent := section.get(name), dict)
    }


def _read_again(page: str, section: Section) -> Section:
    """A pasted request's files stood only in its turns' own spelling, and its blocks of text ran into each other."""
    if "attachments" in section:
        return section
    from schemalab import wire
    from schemalab.session.compose import prompts_in
    from schemalab.wire.shapes import content_text

    try:
        draft = msgspec.convert(section, OutputDraft if page == "output" else ToolsDraft, str_keys=True)
        pasted = wire.read_request(draft.imported).turns if draft.imported else ()
    except (msgspec.ValidationError, SchemaLabError):
        return section
    with_files = {_spelling(turn): turn for turn in pasted if turn.all_attachments}
    glued = draft.imported and content_text(draft.imported.body.get("system"))

    def as_read(turn: Turn) -> Turn:
        is_glued = glued and turn == Turn.say("system", glued) and pasted[0].role == "system"
        return pasted[0] if is_glued else with_files.get(_spelling(turn), turn)

    branches = tuple(tuple(map(as_read, turns)) for turns in draft.conversation.branches)
    conversation = Conversation(branches, draft.conversation.current)
    then, now = prompts_in(draft, tuple(map(_glued, draft.conversation.turns))), prompts_in(draft, conversation.turns)
    unedited = {name: now[name] for name in now if getattr(draft, name) == then[name]}
    mended = msgspec.json.encode({"conversation": conversation, **unedited})
    return section | msgspec.json.decode(mended, type=Section)


def _glued(turn: Turn) -> Turn:
    return Turn.say(turn.role, "".join(part.text for part in turn.parts if isinstance(part, Text)))


def _spelling(turn: Turn) -> bytes:
    return msgspec.json.encode(turn.native and turn.native.items)


def _doctor(section: Section) -> Section:
    """A provider and a format held for every later paste. They now hold for the stored request, if they can be its."""
    provider, endpoint, text = section.get("provider"), section.get("endpoint"), section.get("request")
    section = _without(section, "provider", "endpoint")
    if not (provider or endpoint) or not isinstance(text, str):
        return section
    from schemalab.importers.request_file import read_request_file
    from schemalab.session.pasted_request import identity

    try:
        request = read_request_file(text)
    except SchemaLabError:
        return section
    disagrees = endpoint not in (None, request.endpoint) or (provider and request.provider not in (None, provider))
    if request.base_url and disagrees:  # left over from an earlier paste
        return section
    basis = msgspec.to_builtins(identity(text))
    return section | {"known": {"basis": basis, "provider": provider or "", "endpoint": endpoint}}


def _compare(section: Section) -> Section:
    """One text held the prompt, or a prompt on each line. Each is now a case."""
    text, cases = section.get("prompts"), section.get("cases", {})
    if not (isinstance(text, str) and isinstance(cases, dict)):
        return section
    prompts = filter(str.strip, re.split(r"\r\n?|\n", text) if section.get("one_per_line") else [text])
    rows = {f"{place:06}": {"prompt": prompt} for place, prompt in enumerate(prompts, 1)}
    return _without(section, "prompts", "one_per_line") | {"cases": cases | rows}


def _without(section: Section, *names: str) -> Section:
    return {name: value for name, value in section.items() if name not in names}
