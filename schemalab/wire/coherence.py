"""What holds a format's request together, so that cutting one down does not break it in a new way."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Coherence:
    # A field, and the one that it is refused without. That a tool choice needs tools goes without saying.
    companions: Mapping[str, str] = field(default_factory=dict)
    # A part with one of these keys or types is needed by the rest of its turn, and a turn of such a type by the next.
    signature_marks: tuple[str, ...] = ()
    calls_need_tools: bool = False  # even those in earlier turns
    thinking_budget: str = "/thinking/budget_tokens"  # which the token limit must exceed
