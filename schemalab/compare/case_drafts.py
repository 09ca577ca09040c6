"""The rows of the Compare page's table. Their expectations are kept as typed, and read only when they are needed."""

import contextlib
import uuid
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from schemalab import limits
from schemalab.compare.cases import Case
from schemalab.compare.changes import Fingerprint
from schemalab.compare.expectations import ExpectationError
from schemalab.conversation.task import Task
from schemalab.errors import SchemaLabError
from schemalab.schema.worktime import TooCostlyError
from schemalab.session.drafts import CaseDraft
from schemalab.text import document, pointer
from schemalab.text.document import DocumentError
from schemalab.text.yamltext import write_yaml

Table = dict[str, CaseDraft]  # by id

FIRST = "000001"  # the id of the row that an empty table shows


class Fault(NamedTuple):
    field: str  # of the CaseDraft
    cause: str
    consequence: str  # of sending the table as it is


class Merged(NamedTuple):
    ids: list[str]  # the row of each case
    added: int
    updated: int


def ids_of(table: Table) -> list[str]:
    """In the table's order."""
    return sorted(table) or [FIRST]


def number_of(table: Table, case_id: str) -> int:
    return ids_of(table).index(case_id) + 1


def edit(table: Table, case_id: str, field: str, value: object) -> None:
    """A row that has been removed meanwhile comes back, since the edit would otherwise be lost."""
    setattr(table.setdefault(case_id, CaseDraft()), field, value)


def add_blank(table: Table) -> None:
    if not table:
        table[FIRST] = CaseDraft()
    _check_room(len(table) + 1)
    _append(table, [CaseDraft()])


def merge(table: Table, cases: Sequence[Case], *, overwrite: bool) -> Merged:
    """A row that asks the same is not added again, and keeps an expectation that it has, unless told to `overwrite`."""
    _check_room(len(cases))
    rows = {case_id: row for case_id, row in sorted(table.items()) if row != CaseDraft()}
    asking: dict[str, list[str]] = {}
    for case_id, row in rows.items():
        asking.setdefault(_question(Case(row.prompt, attachments=row.attachments)), []).append(case_id)
    paired = [(case, same.pop(0) if (same := asking.get(_question(case))) else "") for case in cases]
    new = [draft_of(case) for case, case_id in paired if not case_id]
    _check_room(len(rows) + len(new))
    updated = sum(_update(rows[case_id], draft_of(case), overwrite) for case, case_id in paired if case_id)
    for blank in table.keys() - rows.keys():
        del table[blank]
    new_ids = iter(_append(table, new))
    return Merged([case_id or next(new_ids) for _, case_id in paired], len(new), updated)


def draft_of(case: Case) -> CaseDraft:
    expect = _written(case.expect) if case.expects_fields else ""
    calls = "" if case.calls is None else _written(case.calls)
    return CaseDraft(case.prompt, case.name, expect, calls, case.attachments)


def cases_of(table: Table, fallback: Case) -> list[Case]:
    """Rows that ask nothing are passed over. A table of one row may leave its prompt to the `fallback`."""
    rows = list(used_rows(table).values())
    if len(rows) <= 1 and not any(map(asks, rows)):
        rows = [replace(rows[0] if rows else CaseDraft(), prompt=fallback.prompt, attachments=fallback.attachments)]
    if not (cases := [_as_far_as_readable(row) for row in rows if asks(row)]):
        raise SchemaLabError("There is no prompt to send. Type one into the table.")
    return cases


def used_rows(table: Table) -> Table:
    rows = sorted(table.items())
    return {case_id: row for case_id, row in rows if asks(row) or row.expect.strip() or row.calls.strip()}


def faults_in(table: Table, task: Task | None) -> dict[str, Fault]:
    """By id. Without a `task`, as while the schema is half typed, only the spelling is checked."""
    rows = used_rows(table)
    found = {case_id: _fault_in(row, task, needs_prompt=len(rows) > 1) for case_id, row in rows.items()}
    return {case_id: fault for case_id, fault in found.items() if fault}


def asks(row: CaseDraft) -> bool:
    return bool(row.prompt.strip() or row.attachments)


def _fault_in(row: CaseDraft, task: Task | None, *, needs_prompt: bool) -> Fault | None:
    if needs_prompt and not asks(row):
        return Fault("prompt", "This case expects something, but has no prompt.", "It is not sent.")
    try:
        case = case_of(row)
    except ExpectationError as error:
        return Fault(pointer.split(error.pointer)[0], str(error), "Sent like this, the case expects nothing.")
    try:
        if task and case.has_expectations:
            case.check(task)
    except ExpectationError as error:
        return Fault(pointer.split(error.pointer)[0], str(error), "Sent like this, no answer can be right.")
    except TooCostlyError as error:
        return Fault("expect" if row.expect.strip() else "calls", str(error), "")
    return None


def case_of(row: CaseDraft) -> Case:
    """Raises ExpectationError for what cannot be read or is misspelt."""
    return Case(row.prompt, row.name, *_expectations(row.expect, row.calls), row.attachments)


def _as_far_as_readable(row: CaseDraft) -> Case:
    with contextlib.suppress(ExpectationError):
        return case_of(row)
    return Case(row.prompt, row.name, attachments=row.attachments)


def _question(case: Case) -> str:
    return Fingerprint.of(Case(case.prompt.strip(), attachments=case.attachments)).question


def _update(row: CaseDraft, new: CaseDraft, overwrite: bool) -> bool:
    before = row.name, row.expect, row.calls
    if (new.expect or new.calls) and (overwrite or not (row.expect + row.calls).strip()):
        row.expect, row.calls = new.expect, new.calls
    row.name = new.name or row.name
    return before != (row.name, row.expect, row.calls)


def _append(table: Table, rows: list[CaseDraft]) -> list[str]:
    """An id starts with its place. The rest keeps apart the rows that two tabs add at once."""
    last = max((int(place) for case_id in table if (place := case_id[:6]).isdecimal()), default=0)
    batch = uuid.uuid4().hex[:6]
    added = {f"{place:06}-{batch}": row for place, row in enumerate(rows, last + 1)}
    table.update(added)
    return list(added)


def _check_room(rows: int) -> None:
    if rows > limits.BATCH_REQUESTS:
        raise SchemaLabError(f"That would be {rows:,} cases, and the limit is {limits.BATCH_REQUESTS}.")


def _written(value: Any) -> str:
    return write_yaml(value).removesuffix("...\n").removesuffix("\n") + "\n" * _ends_in_a_block(value)


def _ends_in_a_block(value: Any) -> bool:
    """The last line break is then part of the text."""
    while isinstance(value, dict | list) and value:
        value = [*value.values()][-1] if isinstance(value, dict) else value[-1]
    return isinstance(value, str) and value.endswith("\n")


@lru_cache(maxsize=2 * limits.BATCH_REQUESTS)
def _expectations(expect: str, calls: str) -> tuple[Any, Any]:
    case = Case("", expect=_read(expect, "/expect"), calls=_read(calls, "/calls"))
    case.check_spelling()
    return case.expect, case.calls


def _read(text: str, place: str) -> Any:
    """YAML as in a suite, of which JSON is a part."""
    if not text.strip():
        return None
    try:
        read = document.parse(f"---\n{text}")
    except DocumentError as error:
        raise ExpectationError(f"This cannot be read yet: {error.cause}.", place) from None
    for twice in read.duplicates:
        raise ExpectationError(f"`{pointer.last(twice)}` is given twice.", place)
    return read.value
