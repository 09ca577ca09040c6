"""The doctor, for a schema or tools at hand. Nothing is sent."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from schemalab import providers
from schemalab.doctor.diagnose import diagnose, worst_first
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.reception import reception
from schemalab.errors import SchemaLabError
from schemalab.notebook.inputs import as_document
from schemalab.notebook.views import render
from schemalab.text import jsontext
from schemalab.text.document import Document

if TYPE_CHECKING:
    from schemalab.doctor.fix import Fix


@dataclass(frozen=True)
class _Case:
    document: Document
    target: providers.Target
    role: Role | None
    strict: bool | None

    def __post_init__(self) -> None:
        if self.role not in (None, "output", "tool"):
            raise SchemaLabError(f"Unknown role {self.role!r}; choose output or tool.")


@dataclass(frozen=True)
class Diagnosis:
    """What `check` found: `findings`, worst first, and the schema as `received`."""

    findings: list[Finding]
    _case: _Case = field(repr=False, compare=False)

    @cached_property
    def received(self) -> Any:
        """What the model gets. Where that is too large to write out, its recursion is folded."""
        case = self._case
        seen = reception(case.document, case.target, case.role, case.strict)
        return _own_copy(seen.folded if seen.whole is None else seen.whole)

    def _repr_html_(self) -> str:
        target, written = self._case.target, self._case.document.value
        return render("diagnosis", found=self.findings, target=target, written=written, received=self.received)


@dataclass(frozen=True)
class Repair:
    """What `fix` made: the new `schema`, the `fixes` that led to it, and the `findings` that remain."""

    schema: Any
    fixes: list["Fix"]
    findings: list[Finding]
    _case: _Case = field(repr=False, compare=False)
    _restore: Callable[[Any, str], Any] = field(repr=False, compare=False)

    def restore(self, answer: Any, tool: str = "") -> Any:
        """A parsed answer to the new schema, or the arguments of a call to `tool`, in the original's shape."""
        return self._restore(answer, tool)

    def _repr_html_(self) -> str:
        target, written = self._case.target, self._case.document.value
        return render(
            "repair", fixes=self.fixes, found=self.findings, target=target, written=written, fixed=self.schema
        )


def check(
    schema: Any,
    provider: str = providers.DEFAULT,
    model: str | None = None,
    endpoint: str | None = None,
    *,
    role: Role | None = None,
    strict: bool | None = None,
) -> Diagnosis:
    """Find what a provider would reject, ignore or change in a schema or a list of tools."""
    case = _Case(as_document(schema), providers.target(provider, model, endpoint), role, strict)
    return Diagnosis(diagnose(case.document, case.target, role=role, strict=strict).findings, case)


def fix(
    schema: Any,
    provider: str | Sequence[str] = providers.DEFAULT,
    model: str | None = None,
    endpoint: str | None = None,
    *,
    role: Role | None = None,
    strict: bool | None = None,
) -> Repair:
    """Rewrite a schema or tools so that a provider, or each of a list, takes it. The argument is unchanged."""
    from schemalab.doctor.fix.portable import fix_for_all

    names = provider if isinstance(provider, list | tuple) and provider else [provider]
    targets = [providers.target(str(name), model, endpoint) for name in names]
    case = _Case(as_document(schema), targets[0], role, strict)
    fixed = fix_for_all(case.document, targets, role=role, strict=strict)
    findings = worst_first(finding for findings in fixed.findings.values() for finding in findings)
    return Repair(_own_copy(fixed.value), fixed.fixes, findings, case, fixed.restore)


def _own_copy(value: Any) -> Any:
    """The core shares subtrees, which a caller's edit must not reach."""
    return json.loads(jsontext.compact(value))
