"""The latest comparison, kept in the store as it runs. Its prompts and answers are History's, so it only names them."""

import threading
from typing import Annotated

import msgspec
from msgspec.structs import replace

from schemalab import limits
from schemalab.compare.cases import Case
from schemalab.compare.changes import Mark
from schemalab.compare.expectations import ExpectationError
from schemalab.compare.plan import Omission, Slot
from schemalab.compare.results import Grid, GridRow, Results, Trial
from schemalab.history.store import Store, StoreError
from schemalab.session import comparison_note
from schemalab.session.basis import Basis
from schemalab.session.compose import attachments_of, prompts_of, read_output
from schemalab.session.runs import load_run
from schemalab.session.visitor import Visitor

_Count = Annotated[int, msgspec.Meta(ge=1, le=limits.BATCH_REQUESTS)]


class _Saved(msgspec.Struct):
    """A stored format: see docs/formats.md."""

    basis: Basis
    rows: list[GridRow]
    prompts: _Count
    repeats: _Count
    runs: Annotated[list[tuple[Slot, str]], msgspec.Meta(max_length=limits.BATCH_REQUESTS)]
    halt: str
    cases: list[Case] = []  # without what they ask
    earlier: Annotated[list[Mark], msgspec.Meta(max_length=limits.BATCH_REQUESTS)] = []
    omissions: Annotated[list[Omission], msgspec.Meta(max_length=limits.BATCH_REQUESTS)] = []

    def __post_init__(self) -> None:
        cells = {row.cell for row in self.rows}
        if not all(slot.cell in cells and 0 <= slot.case < self.prompts for slot, _ in self.runs):
            raise ValueError("a run has no place in its grid")
        if len(self.cases) not in (0, self.prompts):
            raise ValueError("its cases do not fit its grid")
        try:
            for case in self.cases:
                case.check_spelling()
        except ExpectationError as error:
            raise ValueError(str(error)) from None


class Saver:
    """Until its first answer, a comparison leaves the one before it in place."""

    def __init__(self, visitor: Visitor, basis: Basis) -> None:
        self._visitor, self._basis = visitor, basis
        self._lock = threading.Lock()
        self._cases: list[Case] = []

    def save(self, results: Results) -> None:
        with self._lock:
            if runs := [(trial.slot, trial.review.exchange.id) for trial in results.finished]:
                grid = results.grid
                self._cases = self._cases or self._expectations(grid)
                sizes = len(grid.cases), grid.repeats
                saved = _Saved(
                    self._basis, grid.rows, *sizes, runs, results.halt, self._cases, results.earlier, grid.omissions
                )
                hidden = self._visitor.keyring.hide_known(msgspec.json.encode(saved).decode())
                self._visitor.keep_note(comparison_note.LATEST, hidden.encode())

    def _expectations(self, grid: Grid) -> list[Case]:
        cases = [Case("", case.name, case.expect, case.calls) for case in grid.cases]
        return self._visitor.keyring.hide(cases, ("content",))


def load(store: Store, name: str = comparison_note.LATEST) -> tuple[Results, Basis] | None:
    """None if there is none, or all its runs have been deleted."""
    try:
        saved = msgspec.json.decode(store.note(name) or b"null", type=_Saved | None)
    except msgspec.DecodeError as error:
        raise StoreError(f"The saved comparison is damaged: {error}") from None
    runs = {slot: run for slot, run_id in (saved.runs if saved else ()) if (run := load_run(store, run_id))}
    schema = next((run.snapshot.compared for run in runs.values() if run.snapshot), None)
    if saved is None or schema is None:
        return None
    cases = saved.cases or [Case("")] * saved.prompts
    for slot, run in runs.items():
        turns = run.composed.task.turns
        prompt, attachments = prompts_of(turns, last=True)[1], attachments_of(turns, last=True)
        cases[slot.case] = replace(cases[slot.case], prompt=prompt, attachments=attachments)
    halt = saved.halt or "The app ended while this comparison ran."
    if len(runs) < len(saved.runs):
        halt = "Some of its runs are no longer in History."
    output, written = read_output(schema)
    grid = Grid(output, cases, saved.rows, saved.repeats, written, saved.omissions)
    trials = [Trial(slot, run, cases[slot.case]) for slot, run in runs.items()]
    return Results(grid, trials, halt, saved.earlier), saved.basis
