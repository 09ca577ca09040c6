"""What a comparison asked and what came of it, apart from the connections that it ran on."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from schemalab.compare.plan import Cell, Plan, Slot
from schemalab.conversation.task import Output
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Role
from schemalab.history.review import Review
from schemalab.providers import Target
from schemalab.text.document import Document, Source
from schemalab.verdict import Verdict

Outcome = Literal["valid", "invalid", "rejected", "transport"]


class GridRow(NamedTuple):
    cell: Cell
    target: Target
    simulated: bool


class Grid(Struct, frozen=True):
    """A plan without its clients."""

    output: Output
    prompts: list[str]
    rows: list[GridRow]
    repeats: int
    written: Document | None = None  # what the schema was read from

    @staticmethod
    def of(plan: Plan) -> "Grid":
        rows = [GridRow(cell, target, client.connection.simulated) for cell, (client, target) in plan.cells.items()]
        return Grid(plan.task.output, list(plan.prompts), rows, plan.repeats, plan.written)

    @property
    def cells(self) -> list[Cell]:
        return [row.cell for row in self.rows]

    @property
    def requests(self) -> int:
        return len(self.rows) * len(self.prompts) * self.repeats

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

    @property
    def verdict(self) -> Verdict:
        return self.review.verdict

    @property
    def outcome(self) -> Outcome:
        """Only "valid" and "invalid" are answers of the model."""
        if self.verdict.is_transport_failure:
            return "transport"
        return "rejected" if self.verdict.kind == "rejected" else "valid" if self.verdict.valid else "invalid"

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

    @property
    def trials(self) -> list[Trial]:
        """By cell, prompt and repeat."""
        order = {cell: index for index, cell in enumerate(self.grid.cells)}
        return sorted(self.finished, key=lambda trial: (order[trial.slot.cell], trial.slot[1:]))

    @property
    def cut_short(self) -> str:
        if not self.halt or len(self.finished) == self.grid.requests:
            return ""
        return f"{self.halt} {len(self.finished)} of {self.grid.requests} requests finished, and are kept."
