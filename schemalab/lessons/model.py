"""A lesson file's data. Teachers keep these files, so a field is never renamed or given another meaning."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from schemalab import verdict
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import ChoiceKind, Mode
from schemalab.text.document import Document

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
    asks: str = ""
    says: str = ""
    calls: list[str] = []

    @property
    def verdicts(self) -> list[Outcome]:
        return self.verdict if isinstance(self.verdict, list) else [self.verdict]

    @property
    def answer_schema(self) -> dict[str, Any]:
        """JSON Schema lets any number or text pass a list of fields, which no teacher means."""
        answer = self.answer or {}
        return {"type": "object"} | answer if answer.keys() & {"properties", "required"} else answer


class Variant(Struct, frozen=True, forbid_unknown_fields=True):
    """What is given takes the place of the step's own."""

    task: str | None = None
    check: Check | None = None
    hint: str | None = None
    solution: dict[str, Any] | None = None
    after: str | None = None


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    task: str
    check: Check
    hint: str = ""
    solution: dict[str, Any] = {}  # fields of Setup, laid over the start and the earlier solutions
    after: str = ""
    sandbox_only: bool = False  # a real model may not make the mistake that the step shows
    real: Variant | None = None  # on any connection but the sandbox, which has its own models and injected faults

    def on_a_real_connection(self) -> "Step":
        if self.real is None:
            return self
        given = {name: value for name, value in asdict(self.real).items() if value is not None}
        return replace(self, **given, sandbox_only=False)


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
    front: Document  # the data as written, for its lines

    def on_a_real_connection(self) -> "Lesson":
        steps = [step.on_a_real_connection() for step in self.plan.steps]
        return Lesson(self.name, self.text, replace(self.plan, steps=steps), self.front)

    def setup(self, solved: int = 0) -> Setup:
        """The state once this many steps are solved."""
        fields = asdict(self.plan.start)
        for step in self.plan.steps[:solved]:
            fields |= step.solution
        return msgspec.convert(fields, Setup)
