"""Where in its text an answer first goes wrong: the shortest prefix that shows the fault."""

import json
import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from schemalab.schema.validation import Problem, SchemaError, Validator
from schemalab.schema.worktime import TooCostlyError
from schemalab.text import jsontext, pointer

_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?\Z)|[^\s{}\[\],:"]+)(\s*:)?|[{}\[\]]', re.DOTALL)


@dataclass
class _Span:
    key_end: int
    start: int
    end: int | None = None  # None while it is still open


def first_fault(schema: Any, text: str) -> tuple[int, str] | None:
    """(how many characters it takes to see a fault, the fault). `text` may be unfinished."""
    faults = []
    if broken := _syntax_fault(text):
        faults.append(broken)
        text = text[: broken[0] - 1]
    if text.strip() and (value := jsontext.parse_partial(text)) is not None:
        try:
            problems = Validator(schema).problems(value)
        except (SchemaError, TooCostlyError):
            problems = []
        spans = _spans(text) if problems else {}
        for problem in problems:
            if problem.pointer in spans and (offset := _onset(problem, schema, value, text, spans)):
                faults.append((offset, f"{problem.pointer or 'the answer'}: {problem.message}"))
    return min(faults, default=None)


def _syntax_fault(text: str) -> tuple[int, str] | None:
    try:
        jsontext.parse_strict(text)
    except ValueError as strict_error:
        if str(strict_error).startswith("EOF"):
            return None
        try:
            json.loads(text)
        except json.JSONDecodeError as error:
            return min(error.pos + 1, len(text)), f"not JSON: {error.msg}"
        except (ValueError, RecursionError):
            pass
        return len(text), f"not JSON: {strict_error}"
    return None


def _spans(text: str) -> dict[str, _Span]:
    spans: dict[str, _Span] = {}
    stack: list[tuple[str, list[int] | None]] = []  # each open container, with a counter if it is an array
    keyed: tuple[str, int] | None = None
    for match in _TOKEN.finditer(text):
        token = match[1] or match[0]
        if token in ("}", "]"):
            spans[stack.pop()[0]].end = match.end()
            continue
        if not stack:
            place, key_end = "", 0
        elif (counter := stack[-1][1]) is not None:
            place, key_end = pointer.child(stack[-1][0], counter[0]), match.start() + 1
            counter[0] += 1
        elif keyed:
            (place, key_end), keyed = keyed, None
        else:
            keyed = (pointer.child(stack[-1][0], json.loads(token)), match.end(1)) if match[2] else None
            continue
        spans[place] = _Span(key_end, match.start())
        if token in ("{", "["):
            stack.append((place, [0] if token == "[" else None))
        elif match.end() < len(text) or not stack or (token[0] == '"' and _is_whole(token)):
            spans[place].end = match.end() if _is_whole(token) else None
    return spans


def _is_whole(token: str) -> bool:
    try:
        json.loads(token)
    except ValueError:
        return False
    return True


def _onset(problem: Problem, schema: Any, answer: Any, text: str, spans: dict[str, _Span]) -> int | None:
    """Most rules can only be broken when the value closes; these show sooner."""
    span, value = spans[problem.pointer], pointer.lookup(answer, problem.pointer)
    try:
        rule = pointer.lookup(schema, problem.schema_pointer)
    except LookupError:
        return span.end
    match problem.keyword, value:
        case "type", _ if not isinstance(value, float):
            return span.start + 1
        case "maxItems", list() if beyond := spans.get(f"{problem.pointer}/{rule}"):
            return beyond.key_end
        case "maxLength", str():
            return min(span.start + 2 + int(rule), span.end or len(text))
        case "additionalProperties", dict():
            places = (pointer.child(problem.pointer, key) for key in value if f"'{key}'" in problem.message)
            return min((spans[place].key_end for place in places if place in spans), default=span.end)
        case "enum" | "const", str() if "\\" not in (written := text[span.start : span.end]):
            options = rule if problem.keyword == "enum" else [rule]
            shared = max((_shared_length(written, jsontext.compact(option)) for option in options), default=0)
            return span.start + shared + 1 if shared < len(written) else span.end
    return span.end


def _shared_length(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
