"""A reply as it streams, and its verdict afterwards."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from components.shared.views.basics import (
    NOTHING,
    box,
    clip,
    duration,
    fold,
    join,
    paragraph,
    preformatted,
    quiet,
    row,
    sentence,
    stack,
    tag,
)
from components.shared.views.tree import json_tree, tables_in
from schemalab.conversation.reply import Reply
from schemalab.conversation.turns import Call
from schemalab.doctor.finding import Finding
from schemalab.history.review import Review
from schemalab.schema.validation import MAX_PROBLEMS, Problem
from schemalab.text import jsontext
from schemalab.text.plural import count
from schemalab.verdict import Kind, Verdict

SIMULATED = tag("Simulated answer", "info")

_LIVE_CHARACTERS = 6000
_LIVE_CHOICES = 4
_PROBLEMS_IN_VIEW = 8
_WARNINGS = ("cut_off", "fenced", "refused", "unfinished", "interrupted", "no_call", "unchecked")


def live_view(reply: Reply, seconds: float, simulated: bool) -> Markup:
    has_begun = reply.text or reply.commentary or reply.reasoning or reply.calls
    status = row(tag("Streaming" if has_begun else "Waiting for the server", "info"), f"{seconds:.1f} s")
    parts = [row(status, SIMULATED if simulated else "")]
    if reply.reasoning:
        thought = box(Markup('<p class="words quiet">{}</p>').format(_tail(reply.reasoning)), live=True)
        parts.append(fold("Reasoning", thought, is_open=not (reply.text or reply.calls)))
    if reply.commentary:
        parts.append(_commentary(_tail(reply.commentary)))
    for number, choice in enumerate(reply.choices[:_LIVE_CHOICES], 1):
        if text := choice.text or choice.refusal:
            parts += [
                quiet(f"Choice {number}") if reply.others else NOTHING,
                box(partial_json(text, live=True), live=True),
            ]
    parts += [
        box(Markup("<b>{}</b>{}").format(call.name, partial_json(call.arguments, live=True)), live=True)
        for call in reply.calls[-8:]
    ]
    return join(parts)


def partial_json(text: str, *, live: bool = False) -> Markup:
    value = jsontext.parse_partial(text) if text[:200].lstrip().startswith(("{", "[")) else None
    if value is None:
        return paragraph(_tail(text) if live else text)
    return json_tree(value, live=live)


def _tail(text: str) -> str:
    return clip(text, _LIVE_CHARACTERS, keep_end=True)


def look_of(kind: Kind) -> tuple[str, str]:
    """A verdict's tone and sign, on every page."""
    if kind == "text":  # nothing was asked of it, so it has passed nothing
        return "info", ""
    return ("good", "✓") if Verdict(kind).valid else ("warn", "!") if kind in _WARNINGS else ("bad", "✕")


def verdict_view(verdict: Verdict, predictions: Mapping[Problem, Finding] | None = None, title: str = "") -> Markup:
    tone, sign = look_of(verdict.kind)
    if verdict.valid and verdict.has_reservation:
        tone = "warn"
    return Markup('<div class="notice verdict stack {}"><div class="headline">{} {}</div>{}{}{}{}</div>').format(
        tone,
        sign,
        title or verdict.title,
        paragraph(verdict.detail),
        "" if verdict.choices else join(_cause(cause, verdict.advice) for cause in verdict.causes),
        problem_list(verdict.problems, predictions) if verdict.parsed and not verdict.choices else "",
        Markup("<p><b>Next:</b> {}</p>").format(sentence(verdict.advice))
        if verdict.advice and not verdict.choices
        else "",
    )


def _cause(cause: Finding, advice: str) -> Markup:
    """The verdict's own advice stands last, so it is not said twice."""
    return Markup('<p><b>Cause:</b> {} {} <span class="quiet" title="{}">{}</span></p>').format(
        sentence(cause.message), "" if cause.fix == advice else sentence(cause.fix), cause.evidence, cause.rule
    )


def problem_list(problems: Sequence[Problem], predictions: Mapping[Problem, Finding] | None = None) -> Markup:
    items = [_problem(problem, (predictions or {}).get(problem)) for problem in problems]
    if not items:
        return NOTHING
    first, rest = items[:_PROBLEMS_IN_VIEW], items[_PROBLEMS_IN_VIEW:]
    more = f"{len(rest)} more" + (f" (the list stops at {MAX_PROBLEMS:,})" if len(items) >= MAX_PROBLEMS else "")
    folded = fold(more, Markup("<ul>{}</ul>").format(join(rest))) if rest else ""
    return Markup("<ul>{}</ul>{}").format(join(first), folded)


def _problem(problem: Problem, cause: Finding | None) -> Markup:
    rule = f"{problem.keyword}, schema line {problem.line}" if problem.line else problem.keyword
    foreseen = Markup("<div>{} Predicted by the doctor, line {}: {}</div>")
    return Markup('<li><code>{}</code>: {} <span class="quiet">({})</span>{}</li>').format(
        problem.pointer or "root",
        problem.message,
        rule,
        foreseen.format(tag(cause.effect, cause.effect), cause.line, sentence(cause.message)) if cause else "",
    )


def figures(review: Review) -> Markup:
    usage, exchange = review.reply.usage, review.exchange
    facts = [f"{review.target.model} on {exchange.endpoint}"]
    if usage and (usage.input_tokens is not None or usage.output_tokens is not None):
        facts.append(f"tokens: {usage}")
    if cost := review.cost():
        facts.append(str(cost))
    if review.first_delta is not None:
        facts.append(f"first delta {duration(review.first_delta)}")
    facts.append(f"total {duration(exchange.seconds)}")
    return row(
        SIMULATED if exchange.simulated else "", Markup('<span class="quiet">{}</span>').format(" · ".join(facts))
    )


def reasoning_view(text: str) -> Markup:
    return fold(f"Reasoning ({count(len(text), 'character')})", box(paragraph(text))) if text else NOTHING


def _commentary(text: str) -> Markup:
    return quiet(f"Commentary, which is no part of the answer: {text}") if text else NOTHING


def choice_view(
    review: Review, number: int, predictions: Mapping[Problem, Finding] | None = None, *, with_calls: bool = True
) -> Markup:
    """What one choice said. Among several, it has a heading of its own."""
    reply, verdict = review.choices[number - 1]
    parts = []
    if review.verdict.choices:
        parts.append(verdict_view(verdict, predictions, f"Choice {number}: {verdict.title}"))
    parts += [reasoning_view(reply.reasoning), _commentary(clip(reply.commentary, _LIVE_CHARACTERS))]
    parts.append(_answer(reply, verdict))
    parts += [box(call_view(check.call, check.verdict, predictions)) for check in verdict.calls if with_calls]
    return join(parts)


def _answer(reply: Reply, verdict: Verdict) -> Markup:
    """The answer itself: a tree where it parsed, else its text as it came."""
    unjudged = () if verdict.calls else reply.calls  # they carry the answer, or came with a reply that failed
    calls = [call.arguments if verdict.parsed else f"{call.name}({call.arguments})" for call in unjudged]
    raw = "\n".join(filter(None, [reply.text, *calls]))
    if verdict.parsed and verdict.kind != "fenced":
        tree = box(json_tree(verdict.value, verdict.problems))
        return stack([tree, tables_in(verdict.value), fold("Raw text", box(preformatted(raw)))])
    if not raw:
        return NOTHING
    if verdict.kind in ("text", "calls", "bad_calls", "no_call"):
        return box(paragraph(raw))
    return stack(
        [
            box(preformatted(raw)),
            quiet("This is everything that arrived.") if verdict.kind == "interrupted" else NOTHING,
        ]
    )


def call_view(call: Call, verdict: Verdict, predictions: Mapping[Problem, Finding] | None = None) -> Markup:
    if verdict.valid:
        status = tag("✓ Arguments valid", "good")
    else:
        status = tag(f"✕ {'Invalid arguments' if verdict.kind == 'invalid' else verdict.title}", "bad")
    return stack(
        [
            row(Markup("<b>{}</b>").format(call.name), status, Markup('<span class="quiet">{}</span>').format(call.id)),
            json_tree(verdict.value, verdict.problems) if verdict.parsed else preformatted(call.arguments),
            paragraph(verdict.detail),
            problem_list(verdict.problems, predictions) if verdict.parsed else NOTHING,
        ]
    )
