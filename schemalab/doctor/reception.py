"""A whole document as the model receives it, for the app, the command line and the notebook alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.helpers import Sent, sent_for
from schemalab.doctor.received import Received, receive
from schemalab.doctor.subjects import Subject, replaced, subjects
from schemalab.providers import Target
from schemalab.schema import worktime
from schemalab.schema.openapi_subset import as_json_schema
from schemalab.text.document import Document

if TYPE_CHECKING:
    from schemalab.doctor.witness import Witness


@dataclass(frozen=True, eq=False)
class Reception:
    """A tool list stays as it was written, with each schema as received."""

    written: Any
    rewritten: list[tuple[Subject, Received]]

    @cached_property
    def whole(self) -> Any:
        """None where it is too large to write out."""
        changes = {subject.pointer: received.whole for subject, received in self.rewritten}
        return None if any(each is None for each in changes.values()) else replaced(self.written, changes)

    @cached_property
    def folded(self) -> Any:
        """For reading: a definition that would repeat is marked instead."""
        return replaced(self.written, {subject.pointer: received.folded for subject, received in self.rewritten})

    @property
    def has_folds(self) -> bool:
        return any(received.folded != received.whole for _, received in self.rewritten)

    @worktime.limited()
    def witnesses(self, findings: Sequence[Finding], most: int | None = None) -> "dict[Finding, Witness]":
        from schemalab.doctor.witness import add_witnesses

        found: dict[Finding, Witness] = {}
        for subject, received in self.rewritten:
            if (room := None if most is None else most - len(found)) != 0:
                found |= add_witnesses(subject.schema, received, findings, at=subject.pointer, most=room)
        return found


def reception(document: Document, target: Target, role: Role | None, strict: bool | None) -> Reception:
    if sent := sent_for(document, target, role or "output", strict):
        return _of_sent(sent, target, Subject(document.value, "", role or "output", sent.helper.makes_strict or strict))
    pairs = (
        (each, receive(each.schema, target, each.role, strict=each.strict, dialect=each.dialect))
        for each in (subject.read_by(target) for subject in subjects(document, role, strict))
    )
    return Reception(document.value, [(subject, received) for subject, received in pairs if received.changed])


def _of_sent(sent: Sent, target: Target, subject: Subject) -> Reception:
    """First the SDK rewrites it, then the provider. It is shown as JSON Schema, whatever the dialect."""
    schema = as_json_schema(sent.schema) if sent.dialect == "openapi" else sent.schema
    received = receive(schema, target, subject.role, strict=subject.strict, dialect=sent.dialect)
    is_changed = received.changed or schema != subject.schema
    return Reception(subject.schema, [(subject, replace(received, changed=True))] if is_changed else [])
