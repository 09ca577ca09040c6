"""The calls made since the user last spoke, with what came back."""

import re
from dataclasses import dataclass
from typing import Any

from schemalab.sandbox.corrections import is_complaint
from schemalab.sandbox.request import Turn
from schemalab.text import jsontext

_MAX_RESULTS = 50
_FAILURE = re.compile(r"\W{0,3}(?:(?:tool |the tool |the call )?(?:error|fail)|exception|traceback|\w+Error\b)", re.I)


@dataclass(frozen=True)
class Result:
    name: str
    arguments: Any
    value: Any  # parsed, if it is JSON
    failed: bool

    @property
    def facts(self) -> dict[str, Any]:
        """What is now known, under the name of the tool."""
        asked = self.arguments if isinstance(self.arguments, dict) else {}
        if self.failed:
            return {self.name: asked | {"error": self.value if isinstance(self.value, str) else describe(self.value)}}
        own = self.value if isinstance(self.value, dict) else {self.name: self.value}
        return {self.name: asked | own}


def recent_results(turns: list[Turn]) -> list[Result]:
    start = max((index for index, turn in enumerate(turns) if turn.role == "user"), default=0)
    while start and turns[start - 1].role == "result":  # a message sent along with results does not set them aside
        start = max((index for index in range(start) if turns[index].calls), default=0)
    calls, results = {}, []
    last_call = max((index for index, turn in enumerate(turns) if turn.calls), default=0)
    for index, turn in enumerate(turns[start:], start):
        calls.update({call.id: call for call in turn.calls})
        if turn.role == "result" and not (index < last_call and is_complaint(turn.text)):  # one since mended
            call, value = calls[turn.call_id], _parsed(turn.text)
            results.append(Result(call.name, _parsed(call.arguments), value, turn.failed or _is_failure(value)))
    return results


def _parsed(text: str) -> Any:
    try:
        return jsontext.parse_strict(text)
    except ValueError:
        return text


def _is_failure(value: Any) -> bool:
    if isinstance(value, dict):
        denied = value.get("ok") is False or value.get("success") is False or value.get("status") == "error"
        return denied or any(value.get(key) for key in ("error", "is_error", "isError"))
    return isinstance(value, str) and _FAILURE.match(value) is not None


def describe(value: Any, depth: int = 0) -> str:
    """A value in words."""
    if isinstance(value, dict) and value and depth < 3:
        pairs = [f"{key.replace('_', ' ')} {describe(inner, depth + 1)}" for key, inner in list(value.items())[:12]]
        return f"({', '.join(pairs)})" if depth else ", ".join(pairs)
    if isinstance(value, list) and value and depth < 3:
        more = f" and {len(value) - 8} more" if len(value) > 8 else ""
        return ", ".join(describe(inner, depth + 1) for inner in value[:8]) + more
    if isinstance(value, str):
        return value.strip()[:400] or "nothing"
    return jsontext.excerpt(value)


def report(results: list[Result]) -> str:
    sentences = []
    for result in results[-_MAX_RESULTS:]:
        given = list(result.arguments.values())[:2] if isinstance(result.arguments, dict) else []
        subject = " for " + ", ".join(describe(value, 1)[:60] for value in given) if given else ""
        if result.failed:
            cause = result.value.get("error", result.value) if isinstance(result.value, dict) else result.value
            sentences.append(f"The call to {result.name}{subject} failed ({describe(cause)}), so I cannot say more.")
        else:
            sentences.append(f"{result.name}{subject} gave: {describe(result.value).rstrip('.')}.")
    return " ".join(["Here is what I found."] * any(not result.failed for result in results) + sentences)
