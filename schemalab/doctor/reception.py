"""What the Doctor page shows: an editor's text as the model receives it, and a pasted request explained."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab import wire
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.grid import Portability
from schemalab.doctor.received import Received, receive
from schemalab.doctor.subjects import Subject, replaced, subjects
from schemalab.doctor.witness import Witness, add_witnesses
from schemalab.importers.request_file import RequestFile
from schemalab.providers import Target
from schemalab.schema import worktime
from schemalab.text import jsontext
from schemalab.text.document import Document


@dataclass(frozen=True, eq=False)
class Reception:
    written: str
    received: str
    is_folded: bool
    rewritten: list[tuple[Subject, Received]]


def reception(document: Document, target: Target, role: Role, strict: bool | None) -> Reception:
    """Both texts are laid out alike, so that their difference is the rewrite's alone."""
    changes: dict[str, Any] = {}
    rewritten = []
    is_folded = False
    for subject in subjects(document, role, strict):
        received = receive(subject.schema, target, subject.role, strict=subject.strict)
        if received.changed:
            rewritten.append((subject, received))
            changes[subject.pointer] = received.folded
            is_folded = is_folded or received.folded != received.whole
    texts = (jsontext.pretty(value) for value in (document.value, replaced(document.value, changes)))
    return Reception(next(texts), next(texts), is_folded, rewritten)


@worktime.limited()
def witnesses(seen: Reception, findings: Sequence[Finding], most: int) -> dict[Finding, Witness]:
    found: dict[Finding, Witness] = {}
    for subject, received in seen.rewritten:
        if room := most - len(found):
            found |= add_witnesses(subject.schema, received, findings, at=subject.pointer, most=room)
    return found


def better_target(grid: Portability, target: Target, role: Role) -> tuple[Target, Role, str] | None:
    """A target that takes the schema whole, with its row's label. Within a family, the model stays the user's."""
    cell = grid.nearest_whole(target, role)
    if cell is None:
        return None
    is_same_family = (cell.target.provider, cell.target.family) == (target.provider, target.family)
    return replace(target, endpoint=cell.target.endpoint) if is_same_family else cell.target, cell.role, cell.label


def with_body(request: RequestFile, body: dict[str, Any]) -> str:
    """The text of a pasted request with another body. A curl command keeps its address and its headers."""
    if not request.base_url:
        return jsontext.pretty(body)
    headers = [("content-type", "application/json"), *request.headers]
    lines = [
        f"curl {shlex.quote(wire.url_of(request.request, request.base_url))}",
        *(f"-H {shlex.quote(f'{name}: {value}')}" for name, value in headers),
        f"-d {shlex.quote(jsontext.pretty(body))}",
    ]
    return " \\\n  ".join(lines)
