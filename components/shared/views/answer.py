"""A reply as it streams, and its verdict afterwards."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from components.shared.views.basics import (
    NOTHING,
    box,
    clip,
    count,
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
from schemalab.verdict import Verdict

SIMULATED = tag("Simulated answer", "info")

_LIVE_CHARACTERS = 6000
_PROBLEMS_IN_VIEW = 8
_WARNINGS = ("cut_off", "fenced", "refused", "interrupted", "no_call", "unchecked")


def live_view(reply: Reply, seconds: float, simulated: bool) -> Markup:
    has_begun = reply.text or reply.reasoning or reply.calls
    status = row(tag("Streaming" if has_begun else "Waiting for the server", "info"), f"{seconds:.1f} s")
    parts = [row(status, SIMULATED if simulated else "")]
    if reply.reasoning:
        thought = box(Markup('<p class="words quiet">{}</p>').format(_tail(reply.reasoning)), live=True)
        parts.append(fold("Reasoning", thought, is_open=not (reply.text or reply.calls)))
    if text := reply.text or reply.refusal:
        parts.append(box(partial_json(text, live=True), live=True))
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


def verdict_view(verdict: Verdict, causes: Mapping[Problem, Finding] | None = None, title: str = "") -> Markup:
    tone, sign = ("good", "✓") if verdict.valid else ("warn", "!") if verdict.kind in _WARNINGS else ("bad", "✕")
    if verdict.kind == "text":  # nothing was asked of it, so it has passed nothing
        tone, sign = "info", ""
    return Markup('<div class="notice verdict stack {}"><div class="headline">{} {}</div>{}{}{}</div>').format(
        tone,
        sign,
        title or verdict.title,
        paragraph(verdict.detail),
        problem_list(verdict.problems, causes) if verdict.parsed else "",
        Markup("<p><b>Next:</b> {}</p>").format(verdict.advice) if verdict.advice else "",
    )


def problem_list(problems: Sequence[Problem], causes: Mapping[Problem, Finding] | None = None) -> Markup:
    items = [_problem(problem, (causes or {}).get(problem)) for problem in problems]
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
        sent, got = ("?" if number is None else f"{number:,}" for number in (usage.input_tokens, usage.output_tokens))
        reasoning = f" ({usage.reasoning_tokens:,} reasoning)" if usage.reasoning_tokens else ""
        facts.append(f"tokens: {sent} in, {got} out{reasoning}")
    if review.first_delta is not None:
        facts.append(f"first delta {duration(review.first_delta)}")
    facts.append(f"total {duration(exchange.seconds)}")
    return row(
        SIMULATED if exchange.simulated else "", Markup('<span class="quiet">{}</span>').format(" · ".join(facts))
    )


def reasoning_view(text: str) -> Markup:
    return fold(f"Reasoning ({count(len(text), 'character')})", box(paragraph(text))) if text else NOTHING


def answer_view(reply: Reply, verdict: Verdict) -> Markup:
    """The answer itself: a tree where it parsed, else its text as it came."""
    raw = reply.text or "\n".join(call.arguments for call in reply.calls if not verdict.calls)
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


def call_view(call: Call, verdict: Verdict, causes: Mapping[Problem, Finding] | None = None) -> Markup:
    if verdict.valid:
        status = tag("✓ Arguments valid", "good")
    else:
        status = tag(f"✕ {'Invalid arguments' if verdict.kind == 'invalid' else verdict.title}", "bad")
    return stack(
        [
            row(Markup("<b>{}</b>").format(call.name), status, Markup('<span class="quiet">{}</span>').format(call.id)),
            json_tree(verdict.value, verdict.problems) if verdict.parsed else preformatted(call.arguments),
            paragraph(verdict.detail),
            problem_list(verdict.problems, causes) if verdict.parsed else NOTHING,
        ]
    )
