"""What the doctor has to say about a finished exchange."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Measurement
from schemalab.doctor.predict import predicted
from schemalab.history.review import Review
from schemalab.schema.validation import Problem
from schemalab.session import fixing
from schemalab.session.runs import Run
from schemalab.verdict import Verdict

if TYPE_CHECKING:
    from schemalab.doctor.request import Explanation


@dataclass(frozen=True)
class Explained:
    explanation: "Explanation"
    lines: list[str]  # of the request, as the findings count them


def predictions(review: Review, measured: Sequence[Measurement] = ()) -> dict[Problem, Finding]:
    """For each violation, in the answer or in a call, the finding that said that its constraint would be lost."""
    verdicts, composed = review.verdict.by_choice, review.composed
    tools = {tool.name: tool for tool in composed.task.tools}
    found: dict[Problem, Finding] = {}
    if (invalid := [verdict for verdict in verdicts if verdict.parsed and verdict.problems]) and composed.schema:
        strict = composed.task.output.strict
        findings = diagnose(composed.schema, review.target, role="output", strict=strict, measured=measured).findings
        for verdict in invalid:
            found |= predicted(findings, composed.schema.value, verdict.value, verdict.problems)
    checks = (check for verdict in verdicts for check in verdict.calls)
    broken = [check for check in checks if check.verdict.problems and check.call.name in tools]
    if broken and composed.tools:
        findings = diagnose(composed.tools, review.target, role="tool", measured=measured).findings
        for check in broken:
            tool, judged = tools[check.call.name], check.verdict
            found |= predicted(findings, tool.parameters, judged.value, judged.problems, at=tool.schema_pointer)
    return found


def explain_rejection(review: Review, measured: Sequence[Measurement] = ()) -> Explained:
    from schemalab.doctor.request import explain
    from schemalab.importers.request_file import RequestFile

    request = RequestFile.of(review.request, review.exchange.provider)
    error = error_text(review) if review.verdict.kind == "rejected" else ""
    explanation = explain(request, review.target, error, measured=measured)
    return Explained(explanation, request.document.source_lines)


def error_text(review: Review) -> str:
    """The whole error body, whose other fields may name the place."""
    return review.exchange.response[:100_000].decode(errors="replace")


def against_originals(review: Run, verdict: Verdict) -> list[tuple[str, Verdict]]:
    """After a fix: (tool name or "", verdict) for each answer of one choice, mapped back and judged as before it."""
    draft = review.snapshot and (review.snapshot.output or review.snapshot.tools)
    if not draft or not review.snapshot:
        return []
    found = []
    if verdict.parsed and draft.schema.mode == "json_schema" and (steps := fixing.standing(draft.schema)):
        found.append(("", fixing.judge_by_original(steps, verdict.value)))
    if review.snapshot.tools and (steps := fixing.standing(review.snapshot.tools)):
        parsed = (check for check in verdict.calls if check.verdict.parsed)
        found += [
            (each.call.name, fixing.judge_by_original(steps, each.verdict.value, each.call.name)) for each in parsed
        ]
    return found
