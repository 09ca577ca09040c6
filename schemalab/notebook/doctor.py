"""The doctor, for a schema or tools at hand. Nothing is sent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from schemalab import providers
from schemalab.doctor.diagnose import attributed, diagnose, worst_first
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.helpers import helper_for, native_target, route_of, sent_for
from schemalab.doctor.reception import reception
from schemalab.errors import SchemaLabError
from schemalab.notebook.inputs import as_document
from schemalab.notebook.views import render
from schemalab.text import jsontext
from schemalab.text.document import Document

if TYPE_CHECKING:
    from schemalab.doctor.fix import Fix
    from schemalab.doctor.fix.collisions import Collision
    from schemalab.doctor.fix.portable import Portable


@dataclass(frozen=True)
class _Case:
    document: Document
    target: providers.Target
    role: Role | None
    strict: bool | None

    def __post_init__(self) -> None:
        if self.role not in (None, "output", "tool"):
            raise SchemaLabError(f"Unknown role {self.role!r}; choose output or tool.")

    def aimed(self, target: providers.Target, endpoint: str | None) -> "_Case":
        """Unless an endpoint was named, a model goes to the one that the provider's own SDK uses."""
        return replace(
            self,
            target=target if endpoint else native_target(self.document, target, self.role or "output", self.strict),
        )

    @property
    def helper(self) -> str | None:
        found = helper_for(self.document, self.target, self.role or "output", self.strict)
        return found.name if found else None

    @property
    def route(self) -> str:
        return route_of(self.document, self.target, self.role or "output", self.strict)


@dataclass(frozen=True)
class Diagnosis:
    """What `check` found: `findings`, worst first, the SDK `helper` that a model went through, and the schema as
    `sent` and as `received`."""

    findings: list[Finding]
    helper: str | None
    _case: _Case = field(repr=False, compare=False)

    @cached_property
    def sent(self) -> Any:
        case = self._case
        return _own_copy(
            (sent_for(case.document, case.target, case.role or "output", case.strict) or case.document).value
        )

    @cached_property
    def received(self) -> Any:
        """What the model gets. Where that is too large to write out, its recursion is folded."""
        case = self._case
        seen = reception(case.document, case.target, case.role, case.strict)
        return _own_copy(seen.folded if seen.whole is None else seen.whole)

    def _repr_html_(self) -> str:
        target, written = self._case.target, self._case.document.value
        return render(
            "diagnosis",
            found=self.findings,
            target=target,
            written=written,
            received=self.received,
            route=self._case.route,
        )


@dataclass(frozen=True)
class Repair:
    """What `fix` made: the new `schema`, the `fixes` that led to it, and the `findings` that remain.

    For a model, `advice` lists what to change in it instead, for the SDK `helper`; `source` is its code after that.
    """

    schema: Any
    fixes: list["Fix"]
    findings: list[Finding]
    collisions: list["Collision"]
    helper: str | None
    advice: list["Fix"]
    source: str | None = field(repr=False)
    _case: _Case = field(repr=False, compare=False)
    _fixed: "Portable" = field(repr=False, compare=False)
    _given: Any = field(repr=False, compare=False)

    def restore(self, answer: Any, tool: str = "") -> Any:
        """A parsed answer to the new schema, or the arguments of a call to `tool`, in the original's shape."""
        return self._fixed.restore(answer, tool)

    def _repr_html_(self) -> str:
        target, written = self._case.target, self._case.document.value
        return render(
            "repair",
            fixes=self.fixes,
            found=self.findings,
            target=target,
            written=written,
            fixed=self.schema,
            collisions=self.collisions,
            advice=self.advice,
            route=self._case.route,
        )


def check(
    schema: Any,
    provider: str = providers.DEFAULT,
    model: str | None = None,
    endpoint: str | None = None,
    *,
    role: Role | None = None,
    strict: bool | None = None,
    helper: bool = True,
) -> Diagnosis:
    """Find what a provider would reject, ignore or change in a schema or a list of tools."""
    target = providers.target(provider, model, endpoint)
    case = _Case(as_document(schema, helper=helper), target, role, strict).aimed(target, endpoint)
    return Diagnosis(diagnose(case.document, case.target, role=role, strict=strict).findings, case.helper, case)


def fix(
    schema: Any,
    provider: str | Sequence[str] = providers.DEFAULT,
    model: str | None = None,
    endpoint: str | None = None,
    *,
    role: Role | None = None,
    strict: bool | None = None,
    helper: bool = True,
) -> Repair:
    """Rewrite a schema or tools so that a provider, or each of a list, takes it. The argument is unchanged."""
    from schemalab.doctor.advice import is_advisable
    from schemalab.doctor.advice.following import follow
    from schemalab.doctor.fix.collisions import collisions
    from schemalab.doctor.fix.portable import fix_for_all

    names = provider if isinstance(provider, list | tuple) and provider else [provider]
    targets = [providers.target(str(name), model, endpoint) for name in names]
    case = _Case(as_document(schema, helper=helper), targets[0], role, strict)
    native = [case.aimed(each, endpoint).target for each in targets]
    followed = follow(case.document, native, role=role, strict=strict) if is_advisable(case.document) else None
    fixed = fix_for_all(case.document, targets, role=role, strict=strict)
    findings = worst_first(
        attributed(each, target, fixed.findings) for target, left in fixed.findings.items() for each in left
    )
    colliding = collisions(case.document, fixed.findings, role=role, strict=strict)
    advice, source = (followed.fixes, followed.text) if followed and followed.fixes else ([], None)
    case = case.aimed(targets[0], endpoint)
    return Repair(
        _own_copy(fixed.value), fixed.fixes, findings, colliding, case.helper, advice, source, case, fixed, schema
    )


def _own_copy(value: Any) -> Any:
    """The core shares subtrees, which a caller's edit must not reach."""
    return json.loads(jsontext.compact(value))
