"""The simulated model takes images and documents, and says that it cannot see them."""

import re
from dataclasses import replace
from itertools import takewhile

from schemalab.sandbox.answer import Answer
from schemalab.sandbox.prompt import Prompt
from schemalab.sandbox.request import Request, Turn

_CANNOT_SEE = "I am the sandbox, and cannot see images or documents, so this rests on the text alone."
_CAPTION = re.compile(r"^Attached to the result of .*:$\n?", re.MULTILINE)


def without_captions(request: Request) -> Request:
    """On chat a user message carries a result's files. It asks nothing, so it joins the result."""
    turns: list[Turn] = []
    for turn in request.turns:
        if turns and turns[-1].role == "result" and turn.files and not _CAPTION.sub("", turn.text):
            turns[-1] = replace(turns[-1], files=turn.files)
        else:
            turns.append(turn)
    return replace(request, turns=turns)


def with_admission(answer: Answer, request: Request, prompt: Prompt) -> Answer:
    """About the files that came since it last spoke. An answer that has a form to keep says it in its reasoning."""
    if not any(turn.files for turn in takewhile(lambda turn: turn.role != "assistant", reversed(request.turns))):
        return answer
    has_form = request.format.type != "text" or prompt.asks_for_json or prompt.exact_reply is not None or answer.calls
    if not has_form:
        return replace(answer, text=f"{_CANNOT_SEE} {answer.text}")
    return replace(answer, reasoning=answer.reasoning and f"{_CANNOT_SEE} {answer.reasoning}")
