"""Calls that never became calls, and calls that run into each other."""

import re

from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call
from schemalab.doctor.keywords import properties_of
from schemalab.doctor.replies.case import Case, Sign
from schemalab.doctor.replies.markup import WrittenCall, written_calls
from schemalab.doctor.replies.values import decoded, fits, values_in
from schemalab.doctor.scan import Hit


def call_as_text(case: Case) -> Sign | None:
    reply, task = case.reply, case.composed.task
    may_call = case.tool_names or any(turn.calls for turn in task.turns)
    if not may_call or _is_the_answer_asked_for(case):
        return None
    text = reply.reasoning if case.is_blank and not case.ran_out else reply.text or reply.commentary
    for written in written_calls(text, case.tool_names, case.last_prompt) if text.strip() else ():
        if not any(_is_repeated(written, call) for call in reply.calls):
            return _sign_of(written, case)
    tool = _tool_of_bare_arguments(case)
    return case.sign_at(tool, "call-as-text/arguments", tool=tool.name) if tool else None


def _sign_of(written: WrittenCall, case: Case) -> Sign:
    markup, choice = written.markup, case.composed.task.tool_choice
    is_barred = not case.tool_names or (choice and choice.kind == "none")
    name = "call-as-text" + ("/barred" if is_barred else "" if markup.parser else "/no-parser")
    fields = {"markup": markup.label, "parser": markup.parser, "remark": markup.remark and f"{markup.remark} "}
    return case.sign_at(case.tools.get(written.name), name, tool=written.name, **fields)


def _is_the_answer_asked_for(case: Case) -> bool:
    """A schema may well ask for the name of a tool, or for a text that holds markup."""
    output = case.composed.task.output
    if output.mode != "json_schema" or not case.passed or case.reply.calls:
        return False
    value, declared = decoded(case.reply.text), properties_of(output.schema) if isinstance(output.schema, dict) else {}
    return not (declared and isinstance(value, dict) and value.keys().isdisjoint(declared))


def _is_repeated(written: WrittenCall, call: Call) -> bool:
    """Whether the text only repeats a call that did arrive."""
    arguments = (call.parsed_arguments() or {}).values()
    words = (
        word for value in arguments if type(value) in (str, int) for word in re.findall(r"[A-Za-z0-9]+", str(value))
    )
    return written.name == call.name and (written.markup.plain or all(word in written.rest for word in words))


def _tool_of_bare_arguments(case: Case) -> Tool | None:
    task = case.composed.task
    if case.reply.calls or task.output.mode != "text" or not isinstance(value := decoded(case.reply.text), dict):
        return None
    is_forced = task.tool_choice and task.tool_choice.is_forced
    if not value or (not is_forced and any(turn.results or "json" in turn.text.lower() for turn in task.turns)):
        return None
    with_fields = (tool for tool in case.tools.values() if isinstance(tool.parameters, dict))
    alike = (tool for tool in with_fields if value.keys() <= properties_of(tool.parameters).keys())
    return next((tool for tool in alike if fits(tool.parameters, value)), None)


def joined_arguments(case: Case) -> Sign | None:
    for call in () if case.passed else case.reply.calls:
        if re.search(r"\}\s*\{", call.arguments) and (count := len(values_in(call.arguments, adjoining=True))) > 1:
            return case.sign_at(case.tools.get(call.name), "merged-stream-calls/joined", tool=call.name, count=count)
    return None


def arguments_as_object(case: Case) -> Sign | None:
    return Sign("arguments-as-object", Hit("")) if "arguments_as_object" in case.reply.quirks else None


def shared_index(case: Case) -> Sign | None:
    reply = case.reply
    is_shared = reply.streamed and "calls_share_a_key" in reply.quirks
    return Sign("merged-stream-calls", Hit("", count=len(reply.calls))) if is_shared else None
