"""The latest comparison, kept in the store as it runs. Its exchanges are History's, so it only names them."""

import threading
import uuid
from collections.abc import Callable
from typing import TypeVar

import msgspec

from schemalab.compare.plan import Slot
from schemalab.compare.results import Grid, Results, Trial
from schemalab.history.store import Store, StoreError
from schemalab.session.basis import Basis
from schemalab.session.runs import load_run

Note = TypeVar("Note")

# Two notes, so that a large schema is not written again with every answer.
_SETUP, _PROGRESS = "comparison", "comparison runs"


class _Setup(msgspec.Struct):
    id: str
    grid: Grid
    basis: Basis


class _Progress(msgspec.Struct):
    setup: str  # its id
    runs: list[tuple[Slot, str]] = []
    halt: str = ""


class Saver:
    """`keep(name, value)` writes a note. Until its first answer, a comparison leaves the one before it in place."""

    def __init__(self, keep: Callable[[str, object], None], basis: Basis) -> None:
        self._keep, self._basis = keep, basis
        self._id = ""
        self._lock = threading.Lock()

    def save(self, results: Results) -> None:
        with self._lock:
            if not results.finished:
                return
            if not self._id:
                self._id = uuid.uuid4().hex
                self._keep(_SETUP, _Setup(self._id, results.grid, self._basis))
            runs = [(trial.slot, trial.review.exchange.id) for trial in results.finished]
            self._keep(_PROGRESS, _Progress(self._id, runs, results.halt))


def revision(store: Store) -> bytes | None:
    """Changes whenever another comparison is saved, or the same one has gone further."""
    return store.note(_PROGRESS)


def load(store: Store) -> tuple[Results, Basis] | None:
    setup, progress = _read(store, _SETUP, _Setup), _read(store, _PROGRESS, _Progress)
    if not (setup and progress and progress.setup == setup.id):
        return None
    trials = [Trial(slot, run) for slot, run_id in progress.runs if (run := load_run(store, run_id))]
    if len(trials) < len(progress.runs):
        halt = "Some of its runs are no longer in History."
    else:
        halt = progress.halt or "The app ended while this comparison ran."
    return (Results(setup.grid, trials, halt), setup.basis) if trials else None


def _read(store: Store, name: str, shape: type[Note]) -> Note | None:
    data = store.note(name)
    try:
        return msgspec.json.decode(data, type=shape) if data else None
    except msgspec.DecodeError as error:
        raise StoreError(f"The saved comparison is damaged in the history file: {error}") from None
