"""The injected faults that spoil a finished answer, as real models and servers do."""

import json
from dataclasses import replace

from schemalab.sandbox.answer import Answer
from schemalab.sandbox.request import CHARACTERS_PER_TOKEN, Request

_LONGEST_RUN = 1024  # tokens that a model which never ends may write here
_DOUBTS = " Wait, let me check that again."


def with_fault(answer: Answer, fault: str, request: Request) -> Answer:
    """The answer as it arrives within the token limit."""
    limit = request.token_limit
    if fault == "whitespace_loop" and answer.calls and request.endpoint == "messages" and not request.stream:
        answer = Answer(answer.seed, answer.calls[0].arguments)  # there, arguments that do not parse cannot be shown
    if endless := _ENDLESS.get(fault):
        room = min(limit or _LONGEST_RUN, _LONGEST_RUN) * CHARACTERS_PER_TOKEN
        return replace(endless(answer, room), hit_limit=True, admits_limit=True)
    return (_SPOILERS[fault](answer) if fault in _SPOILERS else answer).within(limit)


def _cut_off(answer: Answer) -> Answer:
    """Stops short with no sign but the broken JSON (O8)."""
    if not answer.calls:
        return replace(answer, text=answer.text[: max(1, len(answer.text) * 3 // 5)])
    last = answer.calls[-1]
    cut = replace(last, arguments=last.arguments[: len(last.arguments) * 3 // 5])
    return replace(answer, calls=(*answer.calls[:-1], cut))


def _call_as_text(answer: Answer) -> Answer:
    written = (
        f'<tool_call>\n{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}\n</tool_call>'
        for call in answer.calls
    )
    return replace(answer, text="\n".join(filter(None, [answer.text, *written])), calls=())


def _double_encoded(answer: Answer) -> Answer:
    if not answer.calls:
        return replace(answer, text=_encoded_again(answer.text))
    first, *others = answer.calls
    spoilt = _encoded_again(first.arguments)
    arguments = spoilt if spoilt.startswith("{") else f'{{"arguments": {spoilt}}}'
    return replace(answer, calls=(replace(first, arguments=arguments), *others))


def _encoded_again(text: str) -> str:
    """The first array or object among the fields becomes a string, or else the whole does. Prose stays."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    fields = value.items() if isinstance(value, dict) else ()
    name = next((name for name, field in fields if isinstance(field, dict | list)), None)
    spoilt = text if name is None else value | {name: json.dumps(value[name], ensure_ascii=False)}
    return json.dumps(spoilt, ensure_ascii=False)


def _answer_in_reasoning(answer: Answer) -> Answer:
    return Answer(answer.seed, reasoning=f"{answer.reasoning}\n{_call_as_text(answer).text}".strip())


def _endless_reasoning(answer: Answer, room: int) -> Answer:
    return Answer(answer.seed, reasoning=(answer.reasoning + _DOUBTS * room)[:room].lstrip())


def _endless_whitespace(answer: Answer, room: int) -> Answer:
    """It begins after the first field, or else before the end."""
    whole = answer.calls[0].arguments if answer.calls else answer.text
    start = whole[: whole.find(", ")][: room // 4]
    stuck = (start + "\n \t " * room)[:room]
    if answer.calls:
        return Answer(answer.seed, calls=(replace(answer.calls[0], arguments=stuck),))
    return Answer(answer.seed, stuck)


_SPOILERS = {
    "cut_off": _cut_off,
    "call_as_text": _call_as_text,
    "double_encoded": _double_encoded,
    "answer_in_reasoning": _answer_in_reasoning,
}
_ENDLESS = {"reasoning_used_limit": _endless_reasoning, "whitespace_loop": _endless_whitespace}
