"""Sending an answer's faults back to the model, as retry libraries do."""

from schemalab.conversation.turns import Result, Turn
from schemalab.schema.validation import Problem
from schemalab.stepper.rounds import Round
from schemalab.verdict import Kind, Verdict

_OPENING = "Your last answer was not accepted."
_CALL_OPENING = "This call was not accepted, and did not run."
# How Instructor and Pydantic AI word theirs, in a request that was watched or pasted.
_OTHER_OPENINGS = ("Recall the function correctly", "Correct your JSON ONLY RESPONSE")
_OTHER_ENDINGS = ("Recall the function correctly, fix the errors", "Fix the errors and try again.")
_MOST_PROBLEMS = 20
_REASONS: dict[Kind, str] = {
    "invalid": "It breaks these rules:",
    "not_json": "It is not valid JSON.",
    "fenced": "It stands in a code fence, which a JSON parser cannot read.",
    "cut_off": "It was cut off before its end. Keep it shorter if you can.",
    "no_call": "It is text, and the answer must be a tool call.",
    "call_as_text": "It is a tool call written out as text.",
}


def retry_message(verdict: Verdict, tool: str = "") -> str:
    """What the model is told, or "" if it is not at fault. `tool` is the one that the schema travelled as."""
    if verdict.kind not in _REASONS:
        return ""
    reason = _REASONS[verdict.kind]
    if verdict.kind == "not_json":
        reason += f" {verdict.detail}"
    problems = verdict.problems if verdict.parsed else ()
    if verdict.kind == "fenced" and problems:
        reason += " It also breaks these rules:"
    request = (
        f"Call {tool} with the whole corrected answer."
        if tool
        else "Answer again with the whole corrected JSON, and nothing else."
    )
    return "\n".join([f"{_OPENING} {reason}", *_listed(problems), request])


def call_retry_message(verdict: Verdict) -> str:
    """The failed result of a call with this verdict, or "" if the model is not at fault."""
    if verdict.kind not in ("invalid", "bad_calls"):
        return ""
    reason = "Its arguments break these rules:" if verdict.problems else verdict.detail
    return "\n".join([f"{_CALL_OPENING} {reason}", *_listed(verdict.problems), "Correct it, and call again."])


def _listed(problems: tuple[Problem, ...]) -> list[str]:
    listed = [f"- {problem.pointer or 'root'}: {problem.message}" for problem in problems[:_MOST_PROBLEMS]]
    return listed + ([f"- and {len(problems) - len(listed)} more"] if len(problems) > len(listed) else [])


def turns_after_retry(round_: Round, message: str) -> tuple[Turn, ...]:
    """Where a call carried the answer, the message is that call's failed result: a server wants one for every call."""
    failures = tuple(Result(call.id, message, failed=True) for call in round_.reply.calls)
    return (*round_.before, round_.reply, Turn("tool", failures) if failures else Turn.say("user", message))


def is_retry(turn: Turn) -> bool:
    return any(map(is_retry_message, (turn.text, *(result.content for result in turn.results))))


def is_retry_message(text: str) -> bool:
    return text.startswith((_OPENING, _CALL_OPENING, *_OTHER_OPENINGS)) or text.endswith(_OTHER_ENDINGS)


def retry_count(round_: Round) -> int:
    """How many retries in a row led to this round's reply."""
    count = 0
    for turn in reversed(round_.before):
        if turn.role != "assistant" and not is_retry(turn):
            break
        count += turn.role != "assistant"
    return count
