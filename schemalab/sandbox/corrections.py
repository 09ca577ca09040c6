"""What the simulated model does when it is told that its answer failed validation."""

import json
import re
from dataclasses import replace

from schemalab.sandbox.answer import Answer, make_id
from schemalab.sandbox.request import Request
from schemalab.schema.sample import Sampler
from schemalab.text import jsontext

# As this app, Instructor and Pydantic AI begin theirs.
_COMPLAINT = re.compile(r"(?:answer|call) was not accepted|validation errors?\b", re.I)
_OPENING = 100  # characters


def is_complaint(text: str) -> bool:
    return _COMPLAINT.search(text[:_OPENING]) is not None


def before_complaints(request: Request) -> Request | None:
    """The request whose answer the last turns complain of, however many times. None if they do not."""
    turns, end = request.turns, len(request.turns)
    for index in reversed(range(len(turns))):
        if turns[index].role == "assistant" and index + 1 < end:
            end = index
        elif turns[index].role == "assistant" or not is_complaint(turns[index].text):
            break
    return replace(request, turns=turns[:end]) if 0 < end < len(turns) else None


def mended(answer: Answer, request: Request, seed: str) -> Answer:
    """Held to the schemas as written, since the complaint has spelt out the rules that the model did not receive."""
    schemas = {tool.name: tool.parameters for tool in request.functions}
    calls = tuple(
        replace(
            call,
            id=make_id(f"{call.id.partition('_')[0]}_", f"{seed}{call.id}"),
            arguments=_refitted(call.arguments, schemas[call.name], seed),
        )
        for call in answer.calls
    )
    has_schema = request.format.type == "json_schema" and not calls
    text = _refitted(answer.text, request.format.schema, seed) if has_schema else answer.text
    return replace(answer, seed=seed, text=text, calls=calls)


def _refitted(text: str, schema: object, seed: str) -> str:
    value = Sampler(schema).sample(seed, wanted=jsontext.parse_partial(text), small=True).value
    return json.dumps(value, ensure_ascii=False)
