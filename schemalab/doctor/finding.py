"""What the doctor reports."""

from typing import Any, Literal

from msgspec import Struct

Effect = Literal["rejected", "ignored", "changed", "note"]
EFFECTS: tuple[Effect, ...] = ("rejected", "ignored", "changed", "note")  # worst first
Role = Literal["output", "tool"]
Result = Literal["enforced", "ignored", "rejected", "inconclusive"]


class Finding(Struct, frozen=True, gc=False):
    rule: str
    effect: Effect
    pointer: str  # into the input as written
    line: int
    message: str  # one plain sentence on the consequence
    evidence: str  # its kind, source and date
    fix: str = ""  # one sentence on the remedy
    errors: tuple[str, ...] = ()  # `re.search` one in the provider's error
    remedy: str = ""  # what `fix` does about it, if anything
    lost: tuple[str, ...] = ()  # pointers of what is no longer enforced
    field: str = ""  # in source code, such as `Invoice.taxes`
    file: str = ""  # of source code, which holds `line`
    lines: str = ""  # to write in the source, where the schema is code
    target: str = ""  # whose it is, in a list that holds those of several

    def __repr__(self) -> str:
        return f"Finding({', '.join(f'{name}={value!r}' for name, value in self.as_json().items())})"

    def as_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "effect": self.effect,
            "pointer": self.pointer,
            "line": self.line,
            "message": self.message,
            "evidence": self.evidence,
            "fix": self.fix,
        } | {name: value for name in ("field", "file", "lines", "target") if (value := getattr(self, name))}


class Measurement(Struct, frozen=True):
    """What a probe saw. `feature` is such as `json_schema`, `tool_choice_named` or `keyword:pattern`."""

    feature: str
    endpoint: str
    result: Result
    date: str
