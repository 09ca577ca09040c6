"""What the model writes when no schema binds it: sentences, and JSON that was only asked for."""

import json
from dataclasses import replace
from random import Random
from typing import Any

from schemalab.sandbox.english import words
from schemalab.sandbox.english.clues import Clues
from schemalab.sandbox.english.hints import sample_from
from schemalab.sandbox.prompt import Prompt
from schemalab.sandbox.request import Call, Request
from schemalab.sandbox.results import Result, report
from schemalab.schema.sample import Sampler
from schemalab.text import jsontext

DRIFT_CHANCE = 0.25

_KEYS = {"end": "place", "quoted": "quote", "thing": "item", "money": "price", "count": "quantity", "job": "occupation"}


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _topics(text: str) -> list[str]:
    return list(dict.fromkeys(word for word in words.split(text[:1000]) if words.meaningful(word)))[:4]


def reply(clues: Clues, rng: Random) -> str:
    named = [mention.value for mention in clues.mentions if isinstance(mention.value, str)]
    subject = _series(list(dict.fromkeys(named))[:4] or _topics(clues.text))
    if not subject:
        return rng.choice(("Hello! What would you like to try?", "I am here. What shall we work on?"))
    opening = rng.choice(("Your message is about {}.", "You mention {}.", "I take this to be about {}."))
    closing = rng.choice(("I have no facts of my own to add", "I can only work from what you give me"))
    return f"{opening.format(subject)} {closing}, as I am a simulation; a schema or a tool gives me more to do."


def preamble(calls: tuple[Call, ...]) -> str:
    return f"I will use {_series(list(dict.fromkeys(call.name for call in calls)))} for that."


def reasoning(request: Request, prompt: Prompt, calls: tuple[Call, ...], results: list[Result]) -> str:
    if results:
        seen = f"I have heard back from {_series(list(dict.fromkeys(result.name for result in results[-6:])))}."
    else:
        seen = f"The request is about {_series(_topics(prompt.prose)) or 'nothing in particular'}."
    if calls:
        return f"{seen} I should call {_series(list(dict.fromkeys(call.name for call in calls)))}."
    if request.format.type != "text":
        return f"{seen} I will fill in the JSON from what I was given."
    return f"{seen} {'No tool fits, so ' if request.functions and not results else ''}I will answer directly."


def with_summary(clues: Clues, results: list[Result]) -> Clues:
    """The results in words, for a field that asks for them."""
    if not results:
        return clues
    said = dict.fromkeys(("answer", "summary", "message", "explanation", "reply"), report(results))
    went_well = dict.fromkeys(("success", "ok"), not any(result.failed for result in results))
    return replace(clues, records=(*clues.records, (frozenset(), {**said, **went_well})))


def loose_json(prompt: Prompt, clues: Clues, results: list[Result], seed: str, fault: str) -> Any:
    """JSON in the shape that the prompt suggests, most of the time."""
    rng = Random(f"{seed} drift")
    schema = prompt.implied_schema()
    if schema is None:
        value: Any = {_KEYS.get(m.kind, m.kind): m.value for m in clues.mentions[::-1]}
        value = dict(reversed(value.items()))
        if results:
            value = {"results": [result.facts for result in results[-50:]]}
        value = value or {"answer": reply(clues, rng)}
    elif prompt.demanded and prompt.schema is None and not clues.mentions:
        return prompt.demanded[0]
    else:
        value = sample_from(with_summary(clues, results), Sampler(schema), seed).value
    return _drift(value, rng) if schema and (fault == "violation" or rng.random() < DRIFT_CHANCE) else value


def _drift(value: Any, rng: Random) -> Any:
    """One of the mistakes that models make: a number as text, a key of its own choosing, or a wrapper."""
    if not isinstance(value, dict) or not value:
        return {"result": value}
    numeric = [key for key, inner in value.items() if isinstance(inner, int | float)]
    if numeric and rng.random() < 0.6:
        key = rng.choice(numeric)
        return value | {key: json.dumps(value[key])}
    key = rng.choice(list(value))
    renamed = key.title() if key.title() != key else f"{key}_value"
    return {renamed if name == key else name: inner for name, inner in value.items()}


def dress(value: Any, rng: Random) -> str:
    text, luck = jsontext.pretty(value), rng.random()
    if luck < 0.3:
        return f"```json\n{text}\n```"
    return f"Here is the JSON you asked for:\n\n{text}" if luck < 0.45 else text
