"""What a student really sent and got, in the terms that a check speaks of."""

import hashlib
from dataclasses import dataclass
from typing import Any

from schemalab import wire
from schemalab.conversation.task import Mode
from schemalab.conversation.turns import Result
from schemalab.doctor.received import receive
from schemalab.history.review import Review
from schemalab.importers.sources import read_schema
from schemalab.lessons.model import Mask, Outcome
from schemalab.providers import Target
from schemalab.session.drafts import DecodingDraft
from schemalab.verdict import judge_text


def enforced_schema(draft: DecodingDraft, target: Target) -> Any:
    """The schema that makes the mask. Raises DocumentError."""
    written = read_schema(draft.schema.text).value
    return written if draft.mask == "written" else receive(written, target, strict=draft.schema.strict).enforced


@dataclass(frozen=True)
class Attempt:
    id: str
    target: Target
    simulated: bool
    outcome: Outcome
    text: str
    mode: Mode = "json_schema"
    schema: Any = None
    strict: bool = True
    mask: Mask | None = None
    stream: bool = False
    tool_choice: str = "auto"
    results: tuple[Result, ...] = ()
    calls: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    asked: str = ""  # all that the user said


def attempt_of_review(review: Review) -> Attempt:
    task, reply, verdict = review.composed.task, review.reply, review.verdict
    is_answer_a_call = reply.calls and not verdict.calls  # the schema travelled as a tool
    return Attempt(
        review.exchange.id,
        review.target,
        review.exchange.simulated,
        verdict.kind,
        reply.calls[0].arguments if is_answer_a_call else reply.text,
        mode=task.output.mode,
        schema=task.output.schema,
        strict=task.output.strict,
        stream=wire.is_streamed(review.request),
        tool_choice=task.tool_choice.kind if task.tool_choice else "auto",
        results=tuple(result for turn in task.turns for result in turn.results),
        calls=tuple(check.call.name for check in verdict.calls),
        causes=tuple(cause.rule for cause in verdict.causes),
        asked="\n".join(turn.text for turn in task.turns if turn.role == "user"),
    )


def attempt_of_decoding(draft: DecodingDraft, target: Target, simulated: bool) -> Attempt | None:
    """None while the answer is legal and unfinished. Raises SchemaLabError where the schema gives no mask."""
    from schemalab.lessons.decoding import Grammar, byte_vocabulary

    position = Grammar(enforced_schema(draft, target), byte_vocabulary()).after(draft.answer)
    if not position.refused and not position.may_end:
        return None
    written = read_schema(draft.schema.text).value
    outcome: Outcome = "masked" if position.refused else judge_text(written, draft.answer).kind
    name = hashlib.sha256(ascii((draft, target.provider, target.model, target.endpoint)).encode()).hexdigest()[:32]
    return Attempt(name, target, simulated, outcome, draft.answer, schema=written, mask=draft.mask)
