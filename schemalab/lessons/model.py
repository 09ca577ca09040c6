"""A lesson file's data. Teachers keep these files, so a field is never renamed or given another meaning."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from schemalab import verdict
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import ChoiceKind, Mode

FORMAT = 1

Exercise = Literal["output", "tools", "decoding"]
Mask = Literal["written", "received"]
Outcome = Literal[verdict.Kind, "masked"]


class Setup(Struct, frozen=True, forbid_unknown_fields=True):
    """The state of an exercise, and of the sidebar."""

    system: str = ""
    prompt: str = ""
    mode: Mode | None = None  # json_schema if there is a schema, else text
    schema: str | dict[str, Any] = ""
    tools: str | list[Any] = ""
    tool_choice: str = ""
    results: dict[str, Any] = {}
    answer: str = ""
    mask: Mask = "written"
    model: str = ""
    endpoint: Endpoint = "chat"
    stream: bool = True
    token_limit: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    fault: str = ""


class Check(Struct, frozen=True, forbid_unknown_fields=True):
    """One attempt must meet all the conditions that are given."""

    model: str | None = None
    endpoint: Endpoint | None = None
    stream: bool | None = None
    mode: Mode | None = None
    mask: Mask | None = None
    tool_choice: ChoiceKind | None = None
    results: int = 0
    failed_results: int = 0
    allows: list[Any] = []
    forbids: list[Any] = []
    verdict: Outcome | list[Outcome] = []
    cause: str = ""
    parses: bool | None = None
    answer: dict[str, Any] | None = None
    says: str = ""
    calls: list[str] = []


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    task: str
    check: Check
    hint: str = ""
    solution: dict[str, Any] = {}  # fields of Setup, laid over the start and the earlier solutions
    after: str = ""
    sandbox_only: bool = False  # a real model may not make the mistake that the step shows


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    """The front matter."""

    format: int
    title: str
    steps: Annotated[list[Step], Meta(min_length=1)]
    exercise: Exercise = "output"
    start: Setup = Setup()


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    text: str  # Markdown
    plan: Plan

    def setup(self, solved: int = 0) -> Setup:
        """The state once this many steps are solved."""
        fields = msgspec.structs.asdict(self.plan.start)
        for step in self.plan.steps[:solved]:
            fields |= step.solution
        return msgspec.convert(fields, Setup)
