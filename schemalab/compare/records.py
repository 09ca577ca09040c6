"""Results as a JSON object for each request, and what a later run reads back from those."""

from typing import Any

import msgspec

from schemalab.compare.changes import Fingerprint, Mark
from schemalab.compare.plan import Cell, Mode
from schemalab.compare.results import UNDECIDED, Outcome, Trial
from schemalab.conversation.endpoint import Endpoint
from schemalab.text.document import DocumentError


class _Record(msgspec.Struct):
    """People keep these lines for --since, so a new field needs a default."""

    passed: bool
    outcome: Outcome
    connection: str
    model: str
    endpoint: Endpoint
    mode: Mode
    fingerprint: Fingerprint


def record_of(trial: Trial) -> dict[str, Any]:
    return {
        "case": trial.case.label,
        "passed": trial.passed,
        "verdict": trial.verdict.as_json(),
        "mismatches": [mismatch.as_json() for mismatch in trial.mismatches],
        "outcome": trial.outcome,
        "right": trial.right,
        "answer": trial.answer,
        **trial.slot.cell._asdict(),
        "repeat": trial.slot.repeat,
        "simulated": trial.review.exchange.simulated,
        "dollars": trial.cost and trial.cost.dollars,
        "fingerprint": list(Fingerprint.of(trial.case)),
    }


def read_marks(text: str) -> list[Mark]:
    """Raises DocumentError."""
    marks = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        try:
            record = msgspec.json.decode(line, type=_Record)
        except (msgspec.DecodeError, RecursionError):
            raise DocumentError("this is not a result as `schemalab test --json` prints it", number) from None
        if record.outcome not in UNDECIDED:
            cell = Cell(record.connection, record.model, record.endpoint, record.mode)
            marks.append(Mark(cell, record.fingerprint, record.passed))
    return marks
