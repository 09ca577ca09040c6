"""What one reply shows about a constraint."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from schemalab.conversation.reply import Reply
from schemalab.schema.validation import Validator
from schemalab.text import jsontext


class Reading(NamedTuple):
    """`shapeless` broke more than the constraint in question. `seen` completes "The model …"."""

    kind: Literal["kept", "broke", "shapeless", "unclear"]
    seen: str


@dataclass(frozen=True)
class Answer:
    reply: Reply
    is_cut: bool  # by the token limit


Reader = Callable[[Answer], Reading]


def calls(is_kept: Callable[[list[str]], bool], *, needs_end: bool = True) -> Reader:
    """Judges the names of the tools that were called. A reply that was cut off might have gone on to call more."""

    def read(answer: Answer) -> Reading:
        names = [call.name for call in answer.reply.calls]
        seen = f"called {', '.join(names)}" if names else "made no call"
        if answer.is_cut and (needs_end or not names):
            return Reading("unclear", f"{seen} before the token limit")
        if not names and not answer.reply.text.strip():
            return Reading("unclear", "refused" if answer.reply.refusal else "gave an empty reply")
        return Reading("kept" if is_kept(names) else "broke", seen)

    return read


def fits(schema: Any, frame: Any = None, *, tool: str = "") -> Reader:
    """Judges the answer, or the arguments of the call to `tool`. `frame` is what any enforced answer has."""

    def read(answer: Answer) -> Reading:
        reply = answer.reply
        arguments = next((call.arguments for call in reply.calls if call.name == tool), None)
        if tool and answer.is_cut:
            return Reading("unclear", "reached the token limit")
        if tool and arguments is None and frame is not None:
            return Reading("unclear", "did not call the tool that carries the schema")
        text = (reply.text if arguments is None else arguments).strip()
        if not text:
            return Reading("unclear", "refused" if reply.refusal else "gave an empty reply")
        seen = f"wrote {jsontext.excerpt(text, 60)}"
        try:
            value = jsontext.parse_strict(text)
        except ValueError:
            # Some servers report a cut-off answer as complete, so its text has to tell.
            if _is_unfinished(text):
                return Reading("unclear", "stopped before its JSON closed")
            return Reading("broke" if frame is None else "shapeless", seen)
        seen = f"wrote {jsontext.excerpt(value, 60)}"
        if frame is not None and not Validator(frame).accepts(value):
            return Reading("shapeless", seen)
        return Reading("kept" if Validator(schema).accepts(value) else "broke", seen)

    return read


def _is_unfinished(text: str) -> bool:
    try:
        json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return text.startswith("{") and jsontext.parse_partial(text) is not None
    return False
