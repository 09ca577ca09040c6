"""What a body says about reasoning, in any provider's spelling of its format."""

from typing import Any

from schemalab.conversation.effort import LEVELS, Effort
from schemalab.conversation.request import Request
from schemalab.wire.registry import FORMATS

_WORDS: dict[str, Effort] = {
    **dict.fromkeys(("none", "disabled"), "off"),
    **dict.fromkeys(("enabled", "adaptive", "default"), "on"),
    **{level: level for level in LEVELS},
}


def reasoning_fields(request: Request) -> dict[str, Effort | None]:
    """What each field that the body has asks for, by its pointer. None stands for a value that we do not know."""
    layout = FORMATS[request.endpoint].layout.of(request.body, request.endpoint)
    found = ((place, layout.get(place)) for place in sorted(layout.reasoning_places))
    return {layout.spelt(place): _effort_of(value) for place, value in found if not isinstance(value, dict | None)}


def read_effort(request: Request) -> Effort | None:
    """Where several fields speak, "off" wins, then a budget, then a level."""
    efforts = filter(None, reasoning_fields(request).values())
    return max(efforts, key=lambda each: (each == "off", isinstance(each, int), each != "on"), default=None)


def _effort_of(value: Any) -> Effort | None:
    match value:
        case False | 0:
            return "off"
        case True | -1:
            return "on"
        case int() if 0 < value < 2**31:
            return value
        case str():
            return _WORDS.get(value.lower())
    return None
