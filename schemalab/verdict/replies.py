"""Judges a whole exchange: whether a reply came, how each of its choices ended, and what each said."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from schemalab.conversation.composed import Composed
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Reply
from schemalab.conversation.turns import Call
from schemalab.doctor.finding import Finding
from schemalab.doctor.replies import Case, causes_of
from schemalab.providers import Target
from schemalab.schema import worktime
from schemalab.text import jsontext
from schemalab.verdict.answers import ANY_OBJECT, checked, judge_call, judge_text, located
from schemalab.verdict.model import CallCheck, Check, Verdict

_CHOICES_NAMED = 4
_ADVICE_BY_STATUS = {
    401: "Check the key, and that it belongs to this provider.",
    402: "Check the account's balance.",
    403: "Check the key, and that it may use this model.",
    404: "Check the model's id, the base URL, and that this server has this endpoint.",
    429: "That is a rate limit or a spent quota, not a fault in the request. Wait, then send again.",
}


@worktime.limited()
def judge(
    exchange: Exchange,
    reply: Reply,
    target: Target,
    composed: Composed,
    checks: Mapping[str, Check],
    *,
    schema_went_as_tool: bool,
) -> Verdict:
    """`checks` are by the name of a tool, with "" for the answer."""

    def explained(verdict: Verdict, choice: Reply) -> Verdict:
        is_a_models = verdict.kind not in ("rejected", "unavailable", "refused")
        case = Case(exchange, target, composed, choice, verdict.valid)
        return _with_causes(verdict, choice, causes_of(case)) if is_a_models else verdict

    if failure := _judge_delivery(exchange, reply, target):
        return explained(failure, reply)
    asked = _Asked(composed, checks, schema_went_as_tool)
    verdicts = [_judge_ending(choice) or _with_stop(asked.judge(choice), choice) for choice in reply.choices]
    verdicts = list(map(explained, verdicts, reply.choices))
    return _of_choices(verdicts) if reply.others else verdicts[0]


def _with_causes(verdict: Verdict, reply: Reply, causes: tuple[Finding, ...]) -> Verdict:
    """Text that stands for a call, or for nothing at all, is no answer, however well it fits."""
    verdict = replace(verdict, causes=causes)
    is_call = any(cause.rule == "reply.call-as-text" for cause in causes)
    if is_call and verdict.kind in ("valid", "text", "calls", "invalid", "not_json", "fenced"):
        return Verdict("call_as_text", calls=verdict.calls, causes=causes)
    is_empty = causes and verdict.kind in ("text", "not_json") and not (reply.text.strip() or reply.calls)
    return Verdict("empty", causes=causes) if is_empty else verdict


@dataclass(frozen=True)
class _Asked:
    """What the request asked for."""

    composed: Composed
    checks: Mapping[str, Check]
    schema_went_as_tool: bool

    def judge(self, reply: Reply) -> Verdict:
        task = self.composed.task
        if calls := [call for call in reply.calls if not (self.schema_went_as_tool and call.name == task.output.name)]:
            return self._judge_calls(tuple(CallCheck(call, self._judge_call(call, reply)) for call in calls))
        is_forced = task.tool_choice and task.tool_choice.is_forced if task.tools else self.schema_went_as_tool
        if is_forced and not reply.calls:
            if reply.hit_token_limit:
                return Verdict("cut_off", "The token limit came before the forced call.")
            return Verdict("no_call", "tool_choice forced a call, but it was not honoured: the model answered in text.")
        return self._judge_answer(reply)

    def _judge_call(self, call: Call, reply: Reply) -> Verdict:
        if reply.hit_token_limit and call is reply.calls[-1]:
            return Verdict("cut_off", "The token limit came in the middle of this call. Do not run it.")
        check = self.checks.get("" if self.composed.answer_is_a_call else call.name)
        return judge_call(call, self.composed.task.tools, self.composed.tools, check)

    def _judge_calls(self, calls: tuple[CallCheck, ...]) -> Verdict:
        choice = self.composed.task.tool_choice
        if choice and choice.kind == "named" and any(each.call.name != choice.name for each in calls):
            return Verdict("no_call", f"tool_choice named {choice.name}, but the model called another.", calls=calls)
        if self.composed.answer_is_a_call:
            return _first_fault([each.verdict for each in calls])
        ignored_none = 'tool_choice was "none", but the model made a call.' if choice and choice.kind == "none" else ""
        return Verdict("calls" if all(each.verdict.valid for each in calls) else "bad_calls", ignored_none, calls=calls)

    def _judge_answer(self, reply: Reply) -> Verdict:
        output = self.composed.task.output
        if reply.hit_token_limit and (output.mode == "text" or reply.calls):
            return Verdict("cut_off", "The answer reached the token limit.")
        if output.mode == "text":
            return Verdict("text")
        if output.mode == "json_object":
            return judge_text(ANY_OBJECT, reply.text, None, reply)
        texts = [call.arguments for call in reply.calls] or [reply.text]
        verdicts = (judge_text(output.schema, text, None, reply) for text in texts)
        placed = (located(verdict, self.composed.schema, output.schema_pointer) for verdict in verdicts)
        return _first_fault([checked(verdict, self.checks.get("")) for verdict in placed])


def _first_fault(verdicts: list[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: verdict.valid)


def _of_choices(verdicts: list[Verdict]) -> Verdict:
    """The first bad choice decides. The value and calls stay the first's, from which a conversation goes on."""
    first, worst = verdicts[0], _first_fault(verdicts)
    remarks = [
        f"Choice {number} of {len(verdicts)}: {verdict.title}. {verdict.detail}".strip()
        for number, verdict in enumerate(verdicts, 1)
        if not verdict.valid or verdict.detail
    ]
    detail = " ".join(remarks[:_CHOICES_NAMED])
    of_all = replace(worst, detail=detail, problems=worst.problems if worst.parsed else (), choices=tuple(verdicts))
    causes = tuple(dict.fromkeys(cause for verdict in (worst, *verdicts) for cause in verdict.causes))
    return replace(of_all, value=first.value, parsed=first.parsed, calls=first.calls, causes=causes)


def _judge_ending(reply: Reply) -> Verdict | None:
    """Where the stop reason says that there is no answer to judge, however well formed the text is."""
    if reply.error or not reply.finished:
        return Verdict("interrupted", reply.error or "This choice ended without a stop reason.")
    said = f"The server stopped with {jsontext.excerpt(reply.stop)}. {reply.stop_detail}".strip()
    if reply.refusal or reply.stop_kind == "refused":
        return Verdict("refused", reply.refusal or said)
    return None if reply.is_whole else Verdict("failed" if reply.stop_kind == "failed" else "unfinished", said)


def _with_stop(verdict: Verdict, reply: Reply) -> Verdict:
    if reply.stop_kind != "unknown":
        return verdict
    doubt = f"The stop reason {jsontext.excerpt(reply.stop)} is not one that we know, so the reply may not be whole."
    return replace(verdict, detail=f"{verdict.detail} {doubt}".strip())


def _access_advice(error: str, target: Target) -> str:
    """Some servers answer a bad key or an empty account with a 400. "" for an error of another kind."""
    from schemalab.doctor.request.kinds import ABOUT_THE_ACCOUNT, known_kind

    kind = known_kind(error, target=target)
    return kind.fix if kind and kind.id in (*ABOUT_THE_ACCOUNT, "error.forbidden", "error.rate-limit") else ""


def _judge_delivery(exchange: Exchange, reply: Reply, target: Target) -> Verdict | None:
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
        if not remedy and (advice := _access_advice(reply.error or "", target)):
            return Verdict("rejected", detail, remedy=advice, status=status, is_about_access=True)
        return Verdict("unavailable" if busy else "rejected", detail, remedy=remedy, status=status)
    if reply.error and not (reply.text or reply.reasoning or reply.calls) and not reply.streamed:
        return Verdict("unavailable", f"HTTP {status}, but not a model's reply: {reply.error}")
    if reply.error or not reply.finished:
        return Verdict("interrupted", reply.error or exchange.failure or "The reply ended without its final event.")
    return None
