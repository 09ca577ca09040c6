"""Judges one answer, or the arguments of one call, by its schema."""

import re
from dataclasses import replace
from typing import Any

from schemalab.conversation.reply import Reply
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call
from schemalab.schema import worktime
from schemalab.schema.compiled import BACKTRACKS
from schemalab.schema.recognise import has_rules, is_surely_schema, stray_keys, why_no_schema
from schemalab.schema.validation import Problem, SchemaError, Validator
from schemalab.text import jsontext
from schemalab.text.document import Document, Source
from schemalab.verdict.model import Check, Kind, Verdict

ANY_OBJECT = {"type": "object"}

_FENCED = re.compile(r"```[\w-]*\s*+(.*?)(?:```|\Z)", re.DOTALL)
_FORMATS_NAMED = 5
_RULES_NAMED = 5


def judge_call(
    call: Call, tools: tuple[Tool, ...], document: Document | None = None, check: Check | None = None
) -> Verdict:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        known = ", ".join(tool.name for tool in tools[:20]) or "none"
        return Verdict("bad_calls", f"Unknown tool {jsontext.excerpt(call.name)}. The tools sent were: {known}.")
    if tool.is_data:
        return Verdict("unchecked", "This tool has no schema, and has fields that no tool has.")
    verdict = judge_text(ANY_OBJECT if tool.parameters in (None, {}) else tool.parameters, call.arguments)
    if not verdict.parsed or verdict.kind == "fenced":
        return Verdict("bad_calls", f"The arguments do not parse. {verdict.detail}")
    if not isinstance(verdict.value, dict):
        return Verdict("bad_calls", "The arguments are not a JSON object.")
    verdict = checked(located(verdict, document, tool.schema_pointer), check)
    return replace(verdict, remedy=Verdict("bad_calls").advice) if verdict.kind == "invalid" else verdict


def judge_text(schema: Any, text: str, document: Document | None = None, reply: Reply | None = None) -> Verdict:
    try:
        value = jsontext.parse_strict(text)
    except ValueError as error:
        return _judge_unparsable(schema, text, str(error), document, reply)
    if reply and reply.hit_token_limit and type(value) in (int, float):
        return Verdict("cut_off", "The answer reached the token limit, so the number may be incomplete.")
    return judge_value(schema, value, document)


@worktime.limited()
def judge_value(schema: Any, value: Any, document: Document | None = None) -> Verdict:
    if reason := why_no_schema(schema):
        detail = f"What was given as the schema is not one: {reason.cause}."
        return Verdict("unchecked", detail, value=value, parsed=True, remedy=reason.remedy)
    try:
        validator = Validator(schema)
        problems = tuple(validator.problems(value))
    except (SchemaError, worktime.TooCostlyError) as error:
        return Verdict("unchecked", str(error), value=value, parsed=True)
    if problems and all(problem.message == BACKTRACKS for problem in problems):
        return Verdict("unchecked", f"{BACKTRACKS}. It is at {problems[0].schema_pointer}.", value=value, parsed=True)
    if problems:
        return located(Verdict("invalid", "", problems, value, parsed=True), document)
    return located(Verdict("valid", _what_went_unchecked(validator), value=value, parsed=True), document)


def checked(verdict: Verdict, check: Check | None) -> Verdict:
    """What the schema passes may still be refused by the user's own model."""
    if check and verdict.kind == "valid" and (problems := tuple(check(verdict.value))):
        remedy = "Your model has rules that its schema does not show. State them in a description or the prompt."
        return replace(verdict, kind="invalid", detail="", problems=problems, remedy=remedy)
    return verdict


def located(verdict: Verdict, document: Document | None, at: str = "") -> Verdict:
    if document is None or not verdict.parsed:
        return verdict
    if verdict.kind == "valid" and isinstance(document, Source):
        return replace(verdict, detail=f"{verdict.detail} {_what_was_not_run(document)}".strip())
    problems = (replace(problem, line=document.line(at + problem.schema_pointer)) for problem in verdict.problems)
    return replace(verdict, problems=tuple(problems))


def _what_was_not_run(source: Source) -> str:
    rules = [str(unknown) for unknown in source.unknowns if unknown.is_rule]
    more = f"; and {len(rules) - _RULES_NAMED} more" * (len(rules) > _RULES_NAMED)
    return f"Your code was not run, so this was not checked: {'; '.join(rules[:_RULES_NAMED])}{more}." * bool(rules)


def _what_went_unchecked(validator: Validator) -> str:
    if not has_rules(validator.schema):
        return "The schema has no rule, so any JSON passes."
    if not is_surely_schema(validator.schema) and (strays := stray_keys(validator.schema)):
        return f"The schema may be example data: {jsontext.excerpt(strays[0], 30)} is no keyword, and checks nothing."
    names = ", ".join(jsontext.excerpt(name, 30) for name in validator.unknown_formats[:_FORMATS_NAMED])
    return names and f"Formats that JSON Schema does not define were not checked: {names}."


def _judge_unparsable(schema: Any, text: str, error: str, document: Document | None, reply: Reply | None) -> Verdict:
    fence = None if text.lstrip().startswith(("{", "[")) else _FENCED.search(text)
    if fence:
        inner = judge_text(schema, fence[1], document)
        if inner.parsed:
            inside = "breaks the schema too" if inner.problems else "is valid" if inner.valid else "cannot be checked"
            return replace(inner, kind="fenced", detail=f"A JSON parser fails on the fence. The JSON inside {inside}.")
        if inner.kind == "cut_off":
            return inner
    kind: Kind
    if reply and reply.hit_token_limit:
        kind, detail = "cut_off", "The answer reached the token limit before its JSON closed."
    elif error.startswith("EOF") and text.lstrip().startswith(("{", "[", '"')):
        stop = f', although the server said "{reply.stop}"' if reply and reply.stop else ""
        kind, detail = "cut_off", f"The JSON ends before it closes{stop}."
    else:
        kind, detail = "not_json", f"The parser says: {error}." if text.strip() else "The answer is empty."
    return Verdict(kind, detail, (Problem("", "", "", detail),))
