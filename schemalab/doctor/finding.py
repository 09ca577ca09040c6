"""What the doctor reports."""

from dataclasses import dataclass
from typing import Any, Literal

Effect = Literal["rejected", "ignored", "changed", "note"]
EFFECTS: tuple[Effect, ...] = ("rejected", "ignored", "changed", "note")  # worst first
Role = Literal["output", "tool"]


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    effect: Effect
    pointer: str  # into the input as written
    line: int
    message: str  # one plain sentence on the consequence
    evidence: str  # its kind, source and date
    fix: str = ""  # one sentence on the remedy

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}
