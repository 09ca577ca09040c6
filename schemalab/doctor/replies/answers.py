"""Answers and arguments that arrived whole, but in the wrong place or the wrong shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from schemalab import wire
from schemalab.conversation.tools import Tool
from schemalab.doctor.keywords import properties_of
from schemalab.doctor.received import receive
from schemalab.doctor.replies.case import Case, Sign
from schemalab.doctor.replies.echo import echoes, echoes_a_prompt
from schemalab.doctor.replies.markup import written_calls
from schemalab.doctor.replies.values import decoded, fits, problems_of, values_in
from schemalab.doctor.scan import Hit
from schemalab.doctor.subjects import replaced
from schemalab.text import jsontext, pointer
from schemalab.wire.body.translation import foreign_outputs

_ANY_OBJECT = {"type": "object"}
_KINDS_OF_VALUE = ("type", "anyOf", "oneOf")
# Whatever else a server leaves out of its grammar, it has these.
_ALWAYS_ENFORCED = ("type", "required", "additionalProperties", "enum", "anyOf")
_MOST_STRINGS = 20


@dataclass(frozen=True)
class _Answer:
    """The reply's text or a call's arguments, with the schema that it is held to."""

    text: str
    schema: Any
    tool: Tool | None = None

    @property
    def subject(self) -> str:
        return f"the arguments of `{self.tool.name}`" if self.tool else "the answer"


def _answers(case: Case) -> Iterator[_Answer]:
    reply, output = case.reply, case.composed.task.output
    for call in reply.calls:
        if tool := case.tools.get(call.name):
            yield _Answer(call.arguments, tool.parameters or _ANY_OBJECT, tool)
        elif call.name == output.name and output.mode == "json_schema":
            yield _Answer(call.arguments, output.schema)
    if not reply.calls and output.mode != "text" and reply.text.strip():
        yield _Answer(reply.text, output.schema if output.mode == "json_schema" else _ANY_OBJECT)


def answer_in_reasoning(case: Case) -> Sign | None:
    reply = case.reply
    if not case.is_blank or not reply.reasoning.strip() or reply.stop_kind != "finished":
        return None
    if call := next(written_calls(reply.reasoning, case.tool_names), None):
        return Sign("answer-in-reasoning", Hit("", answer=f"The call of `{call.name}`"))
    if case.composed.task.output.mode != "text" and values_in(reply.reasoning[-100_000:]):
        return Sign("answer-in-reasoning", Hit("", answer="The JSON"))
    # A picture, or the call of a tool that is no function, is an answer without text.
    has_more = any(tool.built_in for tool in case.composed.task.tools) or not all(map(_is_of_reasoning, reply.extras))
    return None if has_more else Sign("answer-in-reasoning/unended", Hit(""))


def reasoning_in_answer(case: Case) -> Sign | None:
    """Prose is still of use with its reasoning in front, but JSON is not."""
    is_tagged = "think_tags" in case.reply.quirks and _is_meant_as_json(case)
    return Sign("reasoning-in-answer", Hit("")) if is_tagged else None


def reasoning_unopened(case: Case) -> Sign | None:
    """Some chat templates write the opening tag themselves."""
    _, closed, answer = case.reply.text.partition("</think>")
    is_unopened = closed and not case.passed and _is_meant_as_json(case) and decoded(answer) is not None
    return Sign("reasoning-in-answer/unopened", Hit("")) if is_unopened else None


def _is_meant_as_json(case: Case) -> bool:
    return case.composed.task.output.mode != "text" and not case.reply.calls and not case.is_blank


def _is_of_reasoning(extra: str) -> bool:
    return any(word in extra for word in ("reasoning", "thinking", "signature"))


def double_encoded(case: Case) -> Sign | None:
    for answer in _answers(case):
        place = _wrapper_place(answer.schema, decoded(answer.text)) if case.passed else _encoded_place(answer)
        if place is not None:
            subject = f"`{place}` in {answer.subject}" if place else answer.subject
            return case.sign_at(answer.tool, "double-encoded", subject=subject)
    if "arguments_as_text" in case.reply.quirks:
        return Sign("double-encoded/arguments", Hit(""))
    return None


def _encoded_place(answer: _Answer) -> str | None:
    """The pointer of a string that has the right type once it is decoded."""
    value = decoded(answer.text)
    if value is None:  # it may be escaped as for a string, without the quotes
        inner = decoded(f'"{answer.text.strip()}"')
        return "" if isinstance(inner, str) and isinstance(decoded(inner), dict | list) else None
    problems = problems_of(answer.schema, value)
    mistyped = [problem.pointer for problem in problems if problem.keyword in _KINDS_OF_VALUE]
    for place in mistyped[:_MOST_STRINGS]:
        for at, inner in _decodable(pointer.lookup(value, place), place):
            # Outside a call, a quoted number is the model's own doing: no parser stood between.
            if answer.tool or isinstance(inner, dict | list):
                left = problems_of(answer.schema, replaced(value, {at: inner}))
                if not any(problem.pointer == place and problem.keyword in _KINDS_OF_VALUE for problem in left):
                    return at
    return _wrapper_place(answer.schema, value)


def _wrapper_place(schema: Any, value: Any) -> str | None:
    """As in {"arguments": "{...}"}, which passes where no field is required."""
    fields = properties_of(schema) if isinstance(schema, dict) else {}
    if not isinstance(value, dict) or len(value) != 1 or value.keys() <= fields.keys():
        return None
    inside = _decodable(value, "")
    return next((at for at, inner in inside if isinstance(inner, dict) and inner.keys() & fields.keys()), None)


def _decodable(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    """A string that holds JSON, or such strings among an object's members: a union blames only the whole object."""
    members = [(pointer.child(place, key), each) for key, each in value.items()] if isinstance(value, dict) else []
    for at, text in [(place, value), *members[:_MOST_STRINGS]]:
        inner = text
        while isinstance(inner, str):
            is_container = inner.lstrip().startswith(("{", "["))
            inner = jsontext.parse_partial(inner.strip()) if is_container else decoded(inner)
        if isinstance(text, str) and inner is not None:
            yield at, inner


def schema_echo(case: Case) -> Sign | None:
    for answer in _answers(case):
        if '"properties"' in answer.text or (not case.passed and '"type"' in answer.text):
            value = decoded(answer.text) or next(iter(values_in(answer.text)), None)
            if echoes(value, answer.schema):
                return case.sign_at(answer.tool, "schema-echo", subject=answer.subject)
    task, text = case.composed.task, case.reply.text
    if task.output.mode != "json_schema" and '"properties"' in text and echoes_a_prompt(decoded(text), task):
        return Sign("schema-echo", Hit("", subject="the answer"))
    return None


def schema_ignored(case: Case) -> Sign | None:
    if not case.reply.is_whole or case.is_blank:
        return None
    if case.composed.task.output.mode == "text" and not case.reply.calls:
        return _misplaced_schema(case)
    for answer in () if case.passed else _answers(case):
        sent = case.sent.output
        is_strict = bool(answer.tool.strict) if answer.tool else sent.strict
        if (is_strict if answer.tool else sent.mode != "text") and (
            fault := _impossible_fault(case, answer, is_strict)
        ):
            name = "schema-ignored" if is_strict else "schema-ignored/not-strict"
            return case.sign_at(answer.tool, name, subject=answer.subject, fault=fault)
    return None


def _impossible_fault(case: Case, answer: _Answer, is_strict: bool) -> str:
    """What no server that enforced the request's format could have let through."""
    try:
        value = jsontext.parse_strict(answer.text)
    except ValueError as error:
        is_cut = str(error).startswith("EOF") and answer.text.lstrip()[:1] in '{["'
        return "" if is_cut or "duplicate key" in str(error) else "the text is not plain JSON"
    if not answer.tool and case.sent.output.mode != "json_schema":
        return ""
    received = receive(answer.schema, case.target, "tool" if answer.tool else "output", strict=is_strict).enforced
    problems = problems_of(received or answer.schema, value) if not fits(answer.schema, value) else []
    broken = next((problem for problem in problems if problem.keyword in _ALWAYS_ENFORCED), None)
    return f"`{broken.keyword}` is broken at {broken.pointer or 'the root'}" if broken else ""


def _misplaced_schema(case: Case) -> Sign | None:
    if b"schema" not in case.exchange.request and b"format" not in case.exchange.request:
        return None
    for _, found in foreign_outputs(wire.layout_of(case.request.body, case.target)):
        value = decoded(case.reply.text)
        if found.output.mode != "text" and (value is None or not fits(found.output.schema or {}, value)):
            return Sign(
                "schema-ignored/misplaced", Hit(found.pointer, field=found.pointer, endpoint=case.target.endpoint)
            )
    return None
