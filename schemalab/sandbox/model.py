"""The simulated model: one request in, one answer out, the same each time."""

import hashlib
import json
from dataclasses import replace
from random import Random
from typing import Any

from schemalab.sandbox import calls, corrections, prose, sight
from schemalab.sandbox.answer import Answer, make_id
from schemalab.sandbox.english.clues import Clues
from schemalab.sandbox.faults import with_fault
from schemalab.sandbox.prompt import Prompt
from schemalab.sandbox.request import Call, Request
from schemalab.sandbox.results import Result, recent_results, report
from schemalab.sandbox.values import Constraint
from schemalab.schema.sample import ANY
from schemalab.text import jsontext


def respond(request: Request, seed_header: str | None, fault: str) -> Answer:
    request = sight.without_captions(request)
    if original := corrections.before_complaints(request):  # a fault spoils only the first try
        answer = corrections.mended(_answer(original, seed_header, ""), request, _seed(request, seed_header))
        return answer.within(request.token_limit)
    return with_fault(_answer(request, seed_header, fault), fault, request)


def _answer(request: Request, seed_header: str | None, fault: str) -> Answer:
    seed, seeded = _seed(request, seed_header), request.seed is not None or seed_header is not None
    said = [turn.text for turn in request.turns if turn.role == "user"]
    prompt = Prompt.read(said[-1] if said else "")
    briefed = Prompt.read("\n".join([prompt.text, *(turn.text for turn in request.turns if turn.role == "system")]))
    results = recent_results(request.turns)
    shown = [spelt.value for spelt in prompt.values if not spelt.demanded and not prompt.asks_for_json]
    clues = Clues.of(prompt.prose, [*(result.facts for result in results[-50:]), *shown])
    if len(said) > 1:
        clues = replace(clues, outer=Clues.of("\n".join(said[-2:-6:-1])))

    intents = calls.plan(request, prompt, clues, results, seed, seeded) if request.functions else []
    if intents:
        answer = _calling(request, intents, seed, fault)
    else:
        answer = Answer(seed, _text(request, briefed, clues, results, seed, seeded, fault))
    if not (request.model.hosted and request.format.type != "text"):  # O6
        answer = replace(answer, reasoning=prose.reasoning(request, prompt, answer.calls, results))
    return sight.with_admission(answer, request, briefed)


def _seed(request: Request, header: str | None) -> str:
    """Streaming and the token limit are left out, so that they change how an answer arrives and not what it is."""
    parts = (request.model.id, request.turns, request.functions, request.format, request.seed, header)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _calling(request: Request, intents: list[calls.Intent], seed: str, fault: str) -> Answer:
    texts = [_written(intent.arguments) for intent in intents]
    if fault in ("bad_arguments", "violation"):
        spoilt = _written(intents[0].constraint.violate(intents[0].arguments, seed))
        texts[0] = spoilt if spoilt != texts[0] else spoilt[:-1]  # a schema that takes anything still needs JSON
    prefix = "toolu_" if request.endpoint == "messages" else "call_"
    made = tuple(
        Call(make_id(prefix, f"{seed}{index}"), intent.name, text)
        for index, (intent, text) in enumerate(zip(intents, texts, strict=True))
    )
    speaks = request.model.hosted and not request.forced and request.format.type == "text"  # T5
    return Answer(seed, prose.preamble(made) if speaks and Random(seed).random() < 0.5 else "", calls=made)


def _text(
    request: Request, prompt: Prompt, clues: Clues, results: list[Result], seed: str, seeded: bool, fault: str
) -> str:
    exact, mode = prompt.exact_reply, request.format.type
    wanted = next(iter(prompt.demanded), ANY)
    if mode == "json_schema":
        if wanted is ANY and exact is not None:
            wanted = exact if (parsed := jsontext.parse_partial(exact)) is None and exact != "null" else parsed
        constraint = Constraint(request.format.schema, request, "output")
        if request.model.hosted and request.format.strict is False and prompt.demanded:  # O3: the schema only advises
            value = wanted
        else:
            clues = prose.with_summary(clues, results)
            value = constraint.fill(seed, clues, wanted, name=request.format.name or "", seeded=seeded)
        return _written(constraint.violate(value, seed) if fault == "violation" else value)
    if mode == "text" and exact is not None and not results:
        return exact
    if mode == "text" and not prompt.asks_for_json:
        return report(results) if results else prose.reply(clues, Random(seed))
    value = wanted if isinstance(wanted, dict) and exact else prose.loose_json(prompt, clues, results, seed, fault)
    if mode == "json_object":
        return _written(value if isinstance(value, dict) else {"items": value})
    return prose.dress(value, Random(f"{seed} dress"))
