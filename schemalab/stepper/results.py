"""Where the results of one round's calls come from: typed text, or Python functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from schemalab.conversation.turns import Call, Result
from schemalab.stepper import functions
from schemalab.text import jsontext
from schemalab.verdict import Verdict


class ResultSource(Protocol):
    def lacks(self, calls: Sequence[Call]) -> str:
        """Why some of these would get no result, or "". It runs nothing, so a round is ready whole or not at all."""

    def result(self, call: Call) -> Result: ...


@dataclass(frozen=True)
class TypedResults:
    """What a person has written. A call with no entry is still empty."""

    typed: Mapping[Call, Result]

    def lacks(self, calls: Sequence[Call]) -> str:
        empty = [call.name for call in calls if call not in self.typed]
        needs = "Each call needs a result, or a tick at “It returned nothing”."
        return f"{needs} Still empty: {', '.join(empty)}." if empty else ""

    def result(self, call: Call) -> Result:
        return self.typed.get(call, Result(call.id, ""))


@dataclass(frozen=True)
class FunctionResults:
    """Runs the function of each call's name, once. An invalid call is never run: the model is told its fault."""

    by_name: Mapping[str, Callable[..., Any]]
    verdicts: Mapping[Call, Verdict]
    given: Mapping[Call, Any] = field(default_factory=dict)
    ran: dict[Call, Result] = field(default_factory=dict)

    def overridden(self, given: Mapping[Call, Any]) -> "FunctionResults":
        """Each value stands in for a function's: text, JSON data, or an exception that reports a failure."""
        return replace(self, given={call: value for call, value in given.items() if value is not None})

    def can_run(self, call: Call) -> bool:
        return self.verdicts[call].valid and call.name in self.by_name

    def lacks(self, calls: Sequence[Call]) -> str:
        for call in calls:
            if call not in self.given and self.verdicts[call].valid and not self.can_run(call):
                return f"{call.name} has no function to run, so it needs a result."
        return ""

    def result(self, call: Call) -> Result:
        verdict = self.verdicts[call]
        if call in self.given:
            return _result_of(call, self.given[call])
        if not verdict.valid:
            return _result_of(call, ValueError(f"Invalid call. {verdict.fault}"))
        if call not in self.ran:
            self.ran[call] = _result_of(call, functions.invoke(self.by_name[call.name], verdict.value))
        return self.ran[call]


def _result_of(call: Call, value: Any) -> Result:
    if isinstance(value, Result):
        return value
    if isinstance(value, Exception):
        return Result(call.id, jsontext.compact({"error": str(value)}), failed=True)
    if isinstance(value, str):
        return Result(call.id, value)
    try:
        return Result(call.id, jsontext.compact(value))
    except (TypeError, ValueError):
        return Result(call.id, jsontext.compact(functions.plain(value)))
