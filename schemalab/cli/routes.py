"""How a schema is judged for one target: as the options say, or else as the call in its file shows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from msgspec import structs

from schemalab.doctor.diagnose import diagnose, worst_first
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.helpers import helper_for, native_target, route_of
from schemalab.importers.sources.uses import Use
from schemalab.providers import Target
from schemalab.text.document import Document, Source


class Options(NamedTuple):
    """None where the command line does not say."""

    role: Role | None
    strict: bool | None
    helper: bool | None


@dataclass(frozen=True)
class Route:
    document: Document
    role: Role | None
    strict: bool | None
    use: Use
    is_rewritten: bool = False  # on its way, so that we cannot know that the provider would refuse it

    @staticmethod
    def of(document: Document, use: Use, options: Options, targets: Iterable[Target]) -> "Route":
        if not (use.via and isinstance(document, Source)):
            return Route(document, options.role, options.strict, use)
        role = options.role or use.role
        strict = use.strict if options.strict is None and role == use.role else options.strict
        is_constrained = role == "output" or bool(strict)
        adapted = ("always", "if constrained") if is_constrained else ("always",)
        is_adapted = use.rewrites != "never" and all(each.facts.frameworks_rewrite in adapted for each in targets)
        is_strict = role == "output" if strict is None else strict
        helper = use.helper == "always" or (use.helper == "if strict" and is_strict and not is_adapted)
        document = replace(document, uses_helper=document.uses_helper and (helper or bool(options.helper)))
        is_rewritten = (is_adapted or use.rewrites == "always") and all(each is None for each in options)
        return Route(document, role, strict, use, is_rewritten)

    def native(self, target: Target) -> Target:
        """On the endpoint of the provider's own SDK, which is the one that frameworks use too."""
        document = self.document
        if self.use.rewrites != "never" and isinstance(document, Source):
            return native_target(replace(document, uses_helper=True), target)
        return native_target(document, target, self.role or "output", self.strict)

    def findings(self, target: Target) -> list[Finding]:
        findings = diagnose(self.document, target, role=self.role, strict=self.strict).findings
        return worst_first(map(_as_note, findings)) if self.is_rewritten else findings

    def sentence(self, target: Target) -> str:
        """On what was judged. It is empty for a schema that is not code."""
        role = self.role or "output"
        if not self.use.via:
            return route_of(self.document, target, role, self.strict)
        helper = helper_for(self.document, target, role, self.strict)
        kind = f"{'strict' if self._is_strict(target) else 'non-strict'} {role}"
        how = f"as {helper.name} sends it" if helper else "by its own JSON Schema"
        doubt = " That may rewrite it first, so what would be rejected is only a note." * self.is_rewritten
        return f"Judged as a {kind}, {how}. Line {self.use.line} hands it to {self.use.via}.{doubt}"

    def as_json(self, target: Target) -> dict[str, Any]:
        if not isinstance(self.document, Source):
            return {}
        helper = helper_for(self.document, target, self.role or "output", self.strict)
        call = {"via": self.use.via, "line": self.use.line, "role": self.role, "strict": self._is_strict(target)}
        return {"helper": helper and helper.name} | ({"call": call} if self.use.via else {})

    def _is_strict(self, target: Target) -> bool:
        helper = helper_for(self.document, target, self.role or "output", self.strict)
        return bool(helper and helper.makes_strict) or (self.role != "tool" if self.strict is None else self.strict)


def _as_note(finding: Finding) -> Finding:
    return structs.replace(finding, effect="note") if finding.effect == "rejected" else finding
