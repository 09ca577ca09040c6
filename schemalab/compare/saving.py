"""The latest comparison, kept in the store as it runs. Its texts and answers are History's, so it only names them."""

import contextlib
import threading

import msgspec

from schemalab.client.secrets import Keyring
from schemalab.compare.plan import Slot
from schemalab.compare.results import Grid, GridRow, Results, Trial
from schemalab.history.store import Store, StoreError
from schemalab.session.basis import Basis
from schemalab.session.compose import prompts_of, read_output
from schemalab.session.runs import load_run

_NOTE = "comparison"


class _Saved(msgspec.Struct):
    """A stored format: see docs/formats.md."""

    basis: Basis
    rows: list[GridRow]
    prompts: int
    repeats: int
    runs: list[tuple[Slot, str]]
    halt: str


class Saver:
    """Until its first answer, a comparison leaves the one before it in place."""

    def __init__(self, store: Store, keyring: Keyring, basis: Basis) -> None:
        self._store, self._keyring, self._basis = store, keyring, basis
        self._lock = threading.Lock()

    def save(self, results: Results) -> None:
        # A store that cannot be written has just failed to take the run too, and the page says so.
        with self._lock, contextlib.suppress(StoreError):
            if runs := [(trial.slot, trial.review.exchange.id) for trial in results.finished]:
                grid = results.grid
                saved = _Saved(self._basis, grid.rows, len(grid.prompts), grid.repeats, runs, results.halt)
                self._store.keep_note(_NOTE, self._keyring.hide_known(msgspec.json.encode(saved).decode()).encode())


def revision(store: Store) -> bytes | None:
    """Changes whenever another comparison is saved, or the same one has gone further."""
    return store.note(_NOTE)


def load(store: Store) -> tuple[Results, Basis] | None:
    """None if there is none, or all its runs have been deleted."""
    try:
        saved = msgspec.json.decode(store.note(_NOTE) or b"null", type=_Saved | None)
    except msgspec.DecodeError as error:
        raise StoreError(f"The saved comparison is damaged in the history file: {error}") from None
    runs = {slot: run for slot, run_id in (saved.runs if saved else ()) if (run := load_run(store, run_id))}
    schema = next((run.snapshot.compared for run in runs.values() if run.snapshot), None)
    if saved is None or schema is None:
        return None
    prompts = [""] * saved.prompts
    for slot, run in runs.items():
        prompts[slot.prompt] = prompts_of(run.composed.task.turns, last=True)[1]
    halt = saved.halt or "The app ended while this comparison ran."
    if len(runs) < len(saved.runs):
        halt = "Some of its runs are no longer in History."
    grid = Grid(read_output(schema)[0], prompts, saved.rows, saved.repeats)
    return Results(grid, [Trial(slot, run) for slot, run in runs.items()], halt), saved.basis
