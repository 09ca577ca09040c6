"""What a comparison asked and what came of it, apart from the connections that it ran on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from schemalab.compare.cases import Case
from schemalab.compare.changes import Change, Fingerprint, Mark, changes_between
from schemalab.compare.expectations import Mismatch, field_name
from schemalab.compare.plan import Cell, Omission, Plan, Slot
from schemalab.conversation.task import Output
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Role
from schemalab.history.review import Review
from schemalab.pricing import Cost, total_cost
from schemalab.providers import Target
from schemalab.schema.worktime import TooCostlyError
from schemalab.text.document import Document, Source
from schemalab.text.plural import count
from schemalab.verdict import Verdict

Outcome = Literal["valid", "invalid", "rejected", "transport", "unchecked"]
UNDECIDED = ("transport", "unchecked")  # the outcomes that have neither passed nor failed
_NO_MODEL_REACHED = (404, 405, 407)  # a wrong address, model id or proxy
_NOT_COMPARED = Verdict("unchecked", "It is valid, but comparing it with what its case expects would take too long.")


class GridRow(NamedTuple):
    cell: Cell
    target: Target
    simulated: bool


class Grid(Struct, frozen=True):
    """A plan without its clients."""

    output: Output
    cases: list[Case]
    rows: list[GridRow]
    repeats: int
    written: Document | None = None  # what the schema was read from
    omissions: list[Omission] = []

    @staticmethod
    def of(plan: Plan) -> "Grid":
        rows = [GridRow(cell, target, client.connection.simulated) for cell, (client, target) in plan.cells.items()]
        return Grid(plan.task.output, list(plan.cases), rows, plan.repeats, plan.written, plan.omissions)

    @property
    def cells(self) -> list[Cell]:
        return [row.cell for row in self.rows]

    @property
    def requests(self) -> int:
        return (len(self.rows) * len(self.cases) - len(self.omissions)) * self.repeats

    @property
    def unsent(self) -> int:
        """The requests that the omissions stand for."""
        return len(self.omissions) * self.repeats

    @property
    def has_expectations(self) -> bool:
        return any(case.has_expectations for case in self.cases)

    def findings(self, cell: Cell) -> list[Finding]:
        """What the doctor says of the schema, in the cells whose mode is meant to enforce it."""
        if cell.mode not in ("json_schema", "tool"):
            return []
        role: Role = "tool" if cell.mode == "tool" else "output"
        target = self.rows[self.cells.index(cell)].target
        written = self.written if isinstance(self.written, Source) else Document.of(self.output.schema)
        return diagnose(written, target, role=role, strict=self.output.strict).findings


@dataclass(frozen=True)
class Trial:
    slot: Slot
    review: Review
    case: Case

    @property
    def verdict(self) -> Verdict:
        return self.review.verdict

    @property
    def outcome(self) -> Outcome:
        """Only "valid" and "invalid" enter a rate. "unchecked" is an answer that we could not judge."""
        if self.verdict.is_transport_failure or self.verdict.status in _NO_MODEL_REACHED:
            return "transport"
        if self.verdict.kind == "rejected":
            return "rejected"
        if self.verdict.valid:
            return "unchecked" if self._compared is None else "valid"
        return "invalid" if self.verdict.has_known_fault else "unchecked"

    @property
    def reason(self) -> Verdict:
        """The verdict that accounts for the outcome."""
        return _NOT_COMPARED if self.verdict.valid and self.outcome == "unchecked" else self.verdict

    @property
    def is_answer(self) -> bool:
        return self.outcome in ("valid", "invalid")

    @cached_property
    def _compared(self) -> list[Mismatch] | None:
        """None where the time ran out."""
        try:
            return self.case.mismatches(self.review)
        except TooCostlyError:
            return None

    @property
    def mismatches(self) -> list[Mismatch]:
        return (self._compared or []) if self.is_answer else []

    @property
    def passed(self) -> bool:
        """Valid, and with all that its case expects, if it expects anything."""
        return self.outcome == "valid" and not self.mismatches

    @property
    def right(self) -> bool | None:
        """None where nothing was expected, or no answer was judged. An invalid answer is never right."""
        return self.passed if self.is_answer and self.case.has_expectations else None

    @property
    def faults(self) -> list[str]:
        """Why it did not pass, a line for each reason. An answer that is no JSON lacks every field, needless to say."""
        verdict = self.reason
        of_calls = (f"{each.call.name}: {each.verdict.fault}" for each in verdict.calls if not each.verdict.valid)
        invalid = [] if verdict.valid else [f"{verdict.title}. {verdict.fault}".strip(), *of_calls]
        is_readable = verdict.valid or verdict.parsed or verdict.calls
        return [*invalid, *(map(str, self.mismatches) if is_readable else ())]

    @cached_property
    def fields(self) -> dict[str, bool]:
        """Whether each expected field was right. One inside a list must be right in every item."""
        fields: dict[str, bool] = {}
        for path in self.case.fields() if self.is_answer and self._compared is not None else ():
            name = field_name(path, indexed=False)
            fields[name] = fields.get(name, True) and not any(each.spoils(path) for each in self.mismatches)
        return fields

    @cached_property
    def cost(self) -> Cost | None:
        return self.review.cost()

    @property
    def answer(self) -> str:
        """That of every choice, with an empty line between them."""
        return "\n\n".join(
            "\n".join(call.arguments for call in reply.calls) or reply.text or reply.refusal
            for reply in self.review.reply.choices
        )


@dataclass(eq=False)
class Results:
    """They grow while their comparison runs. `halt` says why it ended before its last request."""

    grid: Grid
    finished: list[Trial] = field(default_factory=list)
    halt: str = ""
    earlier: list[Mark] = field(default_factory=list)  # of the run to hold this one against

    @property
    def trials(self) -> list[Trial]:
        """By cell, case and repeat."""
        order = {cell: index for index, cell in enumerate(self.grid.cells)}
        return sorted(self.finished, key=lambda trial: (order[trial.slot.cell], trial.slot[1:]))

    def trials_of(self, cell: Cell) -> list[Trial]:
        return sorted((each for each in self.finished if each.slot.cell == cell), key=lambda each: each.slot[1:])

    @property
    def cost(self) -> str:
        """Of all its answers, in words; empty where none has a known price."""
        return total_cost([trial.cost for trial in self.finished if trial.is_answer or trial.outcome == "unchecked"])

    @property
    def marks(self) -> list[Mark]:
        """What a later run takes as its `earlier`."""
        prints = list(map(Fingerprint.of, self.grid.cases))
        trials = (trial for trial in self.trials if trial.outcome not in UNDECIDED)
        return [Mark(trial.slot.cell, prints[trial.slot.case], trial.passed) for trial in trials]

    @property
    def changes(self) -> list[Change]:
        """For each case and cell that the earlier run had too, the worst first."""
        return changes_between(self.earlier, self.marks, self.grid.cases)

    @property
    def cut_short(self) -> str:
        """Why some of the grid has no result."""
        grid, reasons = self.grid, []
        if self.halt and len(self.finished) < grid.requests:
            reasons.append(f"{self.halt} {len(self.finished)} of {grid.requests} requests finished, and are kept.")
        if grid.omissions:
            reasons.append(
                f"Not sent, and in no rate: {count(grid.unsent, 'request')} whose attachment the endpoint cannot take."
            )
        return " ".join(reasons)
