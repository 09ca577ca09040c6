"""The outcomes that an exchange can have, and the words for them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from schemalab.conversation.turns import Call
from schemalab.doctor.finding import Finding
from schemalab.schema.validation import Problem

Check = Callable[[Any], Sequence[Problem]]  # what else is wrong with a value that its schema accepts
Kind = Literal[
    "valid",
    "text",
    "calls",
    "invalid",
    "bad_calls",
    "no_call",
    "call_as_text",
    "empty",
    "cut_off",
    "not_json",
    "fenced",
    "refused",
    "failed",
    "unfinished",
    "rejected",
    "interrupted",
    "unavailable",
    "unchecked",
]

_WORDS: dict[Kind, tuple[str, str]] = {
    "valid": ("Valid", ""),
    "text": ("Text answer", ""),
    "calls": ("Tool calls", ""),
    "invalid": ("Invalid", "Check in the Doctor that the model receives these rules, and state them in the prompt."),
    "bad_calls": ("Invalid call", "Do not run it. Send the fault back as a failed result, so the model can try again."),
    "no_call": ("Forced call not made", "Ask for the tool in the prompt, or use a model that honours forcing."),
    "call_as_text": ("Call left as text", "Do not take it for an answer. The server has to parse the call."),
    "empty": ("Empty answer", "Send again."),
    "cut_off": ("Cut off", "Raise the token limit, ask for less, or send again."),
    "not_json": ("Not JSON", "Use a JSON mode that this model and endpoint enforce; a prompt alone is only a wish."),
    "fenced": ("JSON in a code fence", "Strip the fence before parsing, or use a JSON mode that this model enforces."),
    "refused": ("Refused", "The model declined, and a refusal does not follow the schema. Reword the prompt."),
    "failed": ("Failed", "The server says that this reply failed. Use none of it, run no call, and send again."),
    "unfinished": ("Unfinished", "The model had not finished. This is no final answer, so run no call of it."),
    "rejected": ("Rejected", "The server did not accept the request. Change what it names, then send again."),
    "interrupted": ("Interrupted", "What arrived is kept, but it is not a whole answer. Send again."),
    "unavailable": ("No answer", "Check the base URL and that the server is running, then send again."),
    "unchecked": ("Not checked", "Mend the schema; until then no answer can be judged by it."),
}


@dataclass(frozen=True)
class Verdict:
    """`value` is the parsed answer, where `parsed` says there is one. `detail` has the server's own words."""

    kind: Kind
    detail: str = ""
    problems: tuple[Problem, ...] = ()
    value: Any = None
    parsed: bool = False
    calls: tuple["CallCheck", ...] = ()
    remedy: str = ""
    status: int | None = None  # of an HTTP error
    choices: tuple["Verdict", ...] = ()  # where the reply had several
    causes: tuple[Finding, ...] = ()  # of a 200 that went wrong, likeliest first
    is_about_access: bool = False  # by the error's words, whatever its status: the key or the account was refused

    @property
    def valid(self) -> bool:
        return self.kind in ("valid", "text", "calls")

    @property
    def has_known_fault(self) -> bool:
        """An answer or a call that could not be checked is not valid, but nothing is known against it either."""
        parts = self.choices or ([check.verdict for check in self.calls] if self.kind == "bad_calls" else ())
        return any(part.has_known_fault for part in parts) if parts else not self.valid and self.kind != "unchecked"

    @property
    def by_choice(self) -> tuple["Verdict", ...]:
        return self.choices or (self,)

    @property
    def title(self) -> str:
        return _WORDS[self.kind][0]

    @property
    def advice(self) -> str:
        """The likeliest cause's, unless that is only a note beside a fault of another kind."""
        cause = next((cause for cause in self.causes if self.valid or cause.effect != "note"), None)
        return cause.fix if cause else self.remedy or _WORDS[self.kind][1]

    @property
    def has_reservation(self) -> bool:
        """Whether there is more to say than its title: green is for what was checked whole, and sound."""
        return bool(self.detail or self.causes)

    @property
    def fault(self) -> str:
        """What is wrong, in one line."""
        placed = (each for each in self.problems[:10] if each.message not in self.detail)
        problems = "; ".join(f"{each.pointer or 'root'}: {each.message}" for each in placed)
        return f"{self.detail} {problems}".strip()

    @property
    def is_transport_failure(self) -> bool:
        """No whole answer came, for a reason that says nothing about the model or the schema."""
        return self.kind in ("interrupted", "unavailable") or self.status in (401, 402, 403) or self.is_about_access

    def as_json(self) -> dict[str, Any]:
        fields = {"kind": self.kind, "valid": self.valid, "detail": self.detail, "advice": self.advice}
        calls = [{"id": check.call.id, **check.verdict.as_json()} for check in self.calls]
        choices = {"choices": [choice.as_json() for choice in self.choices]} if self.choices else {}
        problems, causes = map(asdict, self.problems), (cause.as_json() for cause in self.causes)
        return fields | {"problems": list(problems), "causes": list(causes), "calls": calls} | choices


@dataclass(frozen=True)
class CallCheck:
    call: Call
    verdict: Verdict


def title_of(kind: Kind) -> str:
    return _WORDS[kind][0]
