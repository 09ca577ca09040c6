"""An exchange and the schema as written -> what happened, and what to do next."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from schemalab import providers
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Reply
from schemalab.conversation.task import Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call
from schemalab.schema.validation import Problem, SchemaError, Validator
from schemalab.text import jsontext
from schemalab.text.document import Document

Kind = Literal[
    "valid",
    "text",
    "calls",
    "invalid",
    "bad_calls",
    "no_call",
    "cut_off",
    "not_json",
    "fenced",
    "refused",
    "rejected",
    "interrupted",
    "unavailable",
    "unchecked",
]

_WORDS: dict[Kind, tuple[str, str]] = {
    "valid": ("Valid", ""),
    "text": ("Text answer", ""),
    "calls": ("Tool calls", ""),
    "invalid": ("Invalid", "Check in the Doctor that the model receives these rules, and state them in the prompt."),
    "bad_calls": ("Invalid call", "Do not run it. Send the fault back as a failed result, so the model can try again."),
    "no_call": ("Forced call not made", "Ask for the tool in the prompt, or use a model that honours forcing."),
    "cut_off": ("Cut off", "Raise the token limit, ask for less, or send again."),
    "not_json": ("Not JSON", "Use a JSON mode that this model and endpoint enforce; a prompt alone is only a wish."),
    "fenced": ("JSON in a code fence", "Strip the fence before parsing, or use a JSON mode that this model enforces."),
    "refused": ("Refused", "The model declined, and a refusal does not follow the schema. Reword the prompt."),
    "rejected": ("Rejected", "The server did not accept the request. Change what it names, then send again."),
    "interrupted": ("Interrupted", "What arrived is kept, but it is not a whole answer. Send again."),
    "unavailable": ("No answer", "Check the base URL and that the server is running, then send again."),
    "unchecked": ("Not checked", "Mend the schema; until then no answer can be judged by it."),
}
_ADVICE_BY_STATUS = {
    401: "Check the key, and that it belongs to this provider.",
    402: "Check the account's balance.",
    403: "Check the key, and that it may use this model.",
    404: "Check the model's id, the base URL, and that this server has this endpoint.",
    429: "That is a rate limit or a spent quota, not a fault in the request. Wait, then send again.",
}
_FENCED = re.compile(r"```[\w-]*\s*+(.*?)(?:```|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Verdict:
    """`value` is the parsed answer, where `parsed` says there is one. `detail` has the server's own words."""

    kind: Kind
    detail: str = ""
    problems: tuple[Problem, ...] = ()
    value: Any = None
    parsed: bool = False
    calls: tuple["CallCheck", ...] = ()
    remedy: str = ""
    status: int | None = None  # of an HTTP error

    @property
    def valid(self) -> bool:
        return self.kind in ("valid", "text", "calls")

    @property
    def title(self) -> str:
        return _WORDS[self.kind][0]

    @property
    def advice(self) -> str:
        return self.remedy or _WORDS[self.kind][1]

    @property
    def fault(self) -> str:
        """What is wrong, in one line."""
        return self.detail or "; ".join(f"{each.pointer or 'root'}: {each.message}" for each in self.problems[:10])

    @property
    def is_transport_failure(self) -> bool:
        """No whole answer came, for a reason that says nothing about the model or the schema."""
        return self.kind in ("interrupted", "unavailable") or self.status in (401, 402, 403)

    def as_json(self) -> dict[str, Any]:
        fields = {"kind": self.kind, "valid": self.valid, "detail": self.detail, "advice": self.advice}
        calls = [{"id": check.call.id, **check.verdict.as_json()} for check in self.calls]
        return fields | {"problems": [asdict(problem) for problem in self.problems], "calls": calls}


@dataclass(frozen=True)
class CallCheck:
    call: Call
    verdict: Verdict


def title_of(kind: Kind) -> str:
    return _WORDS[kind][0]


def judge(
    exchange: Exchange, reply: Reply, task: Task, schema: Document | None = None, tools: Document | None = None
) -> Verdict:
    """`schema` and `tools` are the texts that the task's schema and tools came from; they give problems their lines."""
    if failure := _judge_delivery(exchange, reply):
        return failure
    output, choice = task.output, task.tool_choice
    as_tool = _schema_travelled_as_tool(exchange, task)
    calls = [call for call in reply.calls if not (as_tool and call.name == output.name)]
    if calls:
        checks = tuple(
            CallCheck(call, judge_call(call, task.tools, tools, reply.hit_token_limit and call is reply.calls[-1]))
            for call in calls
        )
        strayed = choice and choice.kind == "named" and any(call.name != choice.name for call in calls)
        if choice and strayed:
            return Verdict("no_call", f"tool_choice named {choice.name}, but the model called another.", calls=checks)
        ignored_none = 'tool_choice was "none", but the model made a call.' if choice and choice.kind == "none" else ""
        return Verdict(
            "calls" if all(check.verdict.valid for check in checks) else "bad_calls", ignored_none, calls=checks
        )
    if not reply.calls and ((as_tool and not task.tools) or (task.tools and choice and choice.is_forced)):
        if reply.hit_token_limit:
            return Verdict("cut_off", "The token limit came before the forced call.")
        return Verdict("no_call", "tool_choice forced a call, but it was not honoured: the model answered in text.")
    if output.mode == "text":
        return Verdict("cut_off", "The answer reached the token limit.") if reply.hit_token_limit else Verdict("text")
    text = reply.calls[0].arguments if reply.calls else reply.text
    if reply.calls and reply.hit_token_limit:
        return Verdict("cut_off", "The answer reached the token limit.")
    if output.mode == "json_object":
        return judge_text({"type": "object"}, text, None, reply)
    verdict = judge_text(True if output.schema is None else output.schema, text, None, reply)
    return _located(verdict, schema, output.schema_pointer)


def judge_call(call: Call, tools: tuple[Tool, ...], document: Document | None = None, cut: bool = False) -> Verdict:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        known = ", ".join(tool.name for tool in tools[:20]) or "none"
        return Verdict("bad_calls", f"Unknown tool {jsontext.excerpt(call.name)}. The tools sent were: {known}.")
    if cut:
        return Verdict("cut_off", "The token limit came in the middle of this call. Do not run it.")
    verdict = judge_text({"type": "object"} if tool.parameters is None else tool.parameters, call.arguments)
    if not verdict.parsed or verdict.kind == "fenced":
        return Verdict("bad_calls", f"The arguments do not parse. {verdict.detail}")
    if not isinstance(verdict.value, dict):
        return Verdict("bad_calls", "The arguments are not a JSON object.")
    return replace(
        _located(verdict, document, tool.schema_pointer), remedy="" if verdict.valid else _WORDS["bad_calls"][1]
    )


def judge_text(schema: Any, text: str, document: Document | None = None, reply: Reply | None = None) -> Verdict:
    try:
        value = jsontext.parse_strict(text)
    except ValueError as error:
        return _judge_unparsable(schema, text, str(error), document, reply)
    if reply and reply.hit_token_limit and type(value) in (int, float):
        return Verdict("cut_off", "The answer reached the token limit, so the number may be incomplete.")
    return judge_value(schema, value, document)


def judge_value(schema: Any, value: Any, document: Document | None = None) -> Verdict:
    try:
        problems = tuple(Validator(schema).problems(value))
    except SchemaError as error:
        return Verdict("unchecked", str(error), value=value, parsed=True)
    return _located(Verdict("invalid" if problems else "valid", "", problems, value, parsed=True), document)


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


def _judge_delivery(exchange: Exchange, reply: Reply) -> Verdict | None:
    status = exchange.status
    if status is None:
        return Verdict("interrupted" if exchange.ending == "stopped" else "unavailable", exchange.failure)
    if 300 <= status < 400:
        detail = f"HTTP {status}: the server redirects to {exchange.response_header('location')}."
        return Verdict("unavailable", detail, remedy="Redirects are not followed. If you trust it, use that base URL.")
    if status >= 400:
        busy = status in (408, 429) or status >= 500
        remedy = _ADVICE_BY_STATUS.get(status, "The server failed. Send again later." if busy else "")
        detail = f"HTTP {status}: {reply.error}"
        return Verdict("unavailable" if busy else "rejected", detail, remedy=remedy, status=status)
    if reply.error and not (reply.text or reply.reasoning or reply.calls) and not _is_stream(exchange):
        return Verdict("unavailable", f"HTTP {status}, but not a model's reply: {reply.error}")
    if reply.error or not reply.finished:
        return Verdict("interrupted", reply.error or exchange.failure or "The reply ended without its final event.")
    if reply.refusal or reply.stop in ("refusal", "content_filter"):
        return Verdict("refused", reply.refusal or f'The server stopped with "{reply.stop}".')
    return None


def _is_stream(exchange: Exchange) -> bool:
    return "event-stream" in (exchange.response_header("content-type") or "")


def _schema_travelled_as_tool(exchange: Exchange, task: Task) -> bool:
    as_tool = exchange.endpoint in providers.load(exchange.provider).wire.schema_as_tool
    return as_tool and task.output.mode == "json_schema" and b'"input_schema"' in exchange.request


def _located(verdict: Verdict, document: Document | None, at: str = "") -> Verdict:
    if document is None or not verdict.parsed:
        return verdict
    problems = (replace(problem, line=document.line(at + problem.schema_pointer)) for problem in verdict.problems)
    return replace(verdict, problems=tuple(problems))
