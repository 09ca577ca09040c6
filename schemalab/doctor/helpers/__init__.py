"""What a provider's SDK sends for a Pydantic or Zod model. The accounts are our own; no SDK is imported."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from msgspec import structs

from schemalab.conversation.task import Task
from schemalab.doctor.facts import Helper, Situation
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.helpers import describing, strict, subsets
from schemalab.doctor.helpers.account import Account, origins_of
from schemalab.doctor.rulebook import common_rules, helpers_for
from schemalab.doctor.wording import finding_for
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.schema import worktime
from schemalab.schema.openapi_subset import Dialect
from schemalab.schema.walk import walk
from schemalab.text import pointer
from schemalab.text.document import Document, Source

__all__ = ["ACCOUNTS", "Sent", "as_sent", "helper_for", "native_target", "route_of", "sent_for"]

ACCOUNTS: dict[str, type[Account]] = {
    "unchanged": Account,
    "strict_pydantic": strict.StrictPydantic,
    "strict_zod_3": strict.StrictZod3,
    "strict_zod_4": strict.StrictZod4,
    "describing_pydantic": describing.DescribingPydantic,
    "describing_zod_4": describing.DescribingZod4,
    "openapi_subset": subsets.OpenApiSubset,
    "tool_fields": subsets.ToolFields,
    "refusing": subsets.Refusing,
}


@dataclass(frozen=True, eq=False)
class Sent:
    """A source, as a helper sends it. `findings` are what the helper itself loses or raises on."""

    source: Source
    helper: Helper
    schema: Any  # in JSON Schema's spelling, whatever the dialect
    findings: list[Finding]

    @property
    def dialect(self) -> Dialect:
        return "openapi" if self.helper.account == "openapi_subset" else "json-schema"

    @cached_property
    def value(self) -> Any:
        """As it stands in the request."""
        return subsets.in_openapi_spelling(self.schema) if self.dialect == "openapi" else self.schema

    @property
    def raises(self) -> bool:
        return any(finding.effect == "rejected" for finding in self.findings)

    def with_findings(self, about_schema: list[Finding]) -> list[Finding]:
        """The helper's own, and the provider's about `schema`, less those on a part that never gets there."""
        raised = {self._subschema_at(each.pointer) for each in self.findings if each.effect == "rejected"}
        findings = [] if self.helper.refuses else list(map(self._as_written, about_schema))
        return self.findings + [each for each in findings if self._subschema_at(each.pointer) not in raised]

    def _as_written(self, finding: Finding) -> Finding:
        place, lost = self.written_pointer(finding.pointer), tuple(map(self.written_pointer, finding.lost))
        return structs.replace(finding, pointer=place, line=self.source.line(place), lost=lost)

    def _subschema_at(self, place: str) -> str:
        """The pointer of the subschema that holds a keyword, or of a subschema itself."""
        is_keyword = pointer.parent(place) in self._written_places and not place.endswith("/items")
        return pointer.parent(place) if is_keyword else place

    @cached_property
    def _written_places(self) -> set[str]:
        return {place for place, _ in walk(self.source.value)}

    def written_pointer(self, place: str) -> str:
        """From a pointer into `schema`, the nearest one into the source's own schema."""
        holder = place
        while holder and holder not in self._origins:
            holder = pointer.parent(holder)
        origins, rest = self._origins.get(holder, ("",)), place.removeprefix(holder)
        for step in (rest, rest.replace("/anyOf", "/oneOf", 1)):
            for origin in origins:
                if _exists(self.source.value, origin + step):
                    return origin + step
        return origins[0]

    @cached_property
    def _origins(self) -> dict[str, tuple[str, ...]]:
        return {place: origins for place, node in walk(self.schema) if (origins := origins_of(node))}


def helper_for(document: Document, target: Target, role: Role = "output", strict: bool | None = None) -> Helper | None:
    if not (isinstance(document, Source) and document.uses_helper):
        return None
    offered = helpers_for(Situation.of(target, role, strict))
    return next((helper for helper in offered if document.syntax in helper.syntaxes), None)


def sent_for(document: Document, target: Target, role: Role = "output", strict: bool | None = None) -> Sent | None:
    """None where the document is sent as it is written."""
    if (helper := helper_for(document, target, role, strict)) and isinstance(document, Source):
        return _sent(document, helper, Situation.of(target, role, strict))
    return None


def as_sent(task: Task, schema: Document | None, target: Target, role: Role = "output") -> Task:
    """The task to encode for this target, whose output was read from `schema`. Answers are judged by `task`."""
    sent = schema and sent_for(schema, target, role, task.output.strict)
    if not sent or task.output.mode != "json_schema":
        return task
    return structs.replace(task, output=structs.replace(task.output, schema=sent.value, dialect=sent.dialect))


def native_target(document: Document, target: Target, role: Role = "output", strict: bool | None = None) -> Target:
    """Where no endpoint was named: the first on which the provider's own SDK takes this source."""
    for endpoint in (target.endpoint, *target.facts.endpoints):
        moved = structs.replace(target, endpoint=endpoint)
        if (helper := helper_for(document, moved, role, strict)) and not helper.like:
            return moved
    return target


def route_of(document: Document, target: Target, role: Role = "output", strict: bool | None = None) -> str:
    """One sentence on what was judged. It is empty for a schema that is not code."""
    if not isinstance(document, Source):
        return ""
    if helper := helper_for(document, target, role, strict):
        return f"Judged as the SDK helper sends it: {helper.name}."
    reason = f"we know of no SDK helper that sends it to {target.facts.label} this way" if document.uses_helper else ""
    return f"Judged as its own JSON Schema: {reason or 'the SDK helper is turned off'}."


@lru_cache(maxsize=32)  # a page asks on every rerun
@worktime.limited()
def _sent(source: Source, helper: Helper, situation: Situation) -> Sent:
    account = ACCOUNTS[helper.account](source.value, helper)
    try:
        schema = account.sent()
    except RecursionError:
        raise SchemaLabError(f"{helper.name} would write this out too deeply to follow.") from None
    places = {origin.field: place for place, origin in source.origins.items()}
    for unknown in (each for each in source.unknowns if each.stops_library):
        account.raises(places.get(unknown.field, ""), unknown.what.rpartition(": ")[2])
    if helper.caveat:
        account.remark("other-types", "", caveat=helper.caveat)
    rules = {rule.id: rule for rule in common_rules(situation)}
    findings = []
    for name, hit in account.remarks:
        hit.fields["helper"] = helper.name
        finding = finding_for(rules[f"helper.{name}"], hit, line=source.line(hit.pointer))
        findings.append(structs.replace(finding, evidence=f"measured: {helper.source}"))
    return Sent(source, helper, schema, list(dict.fromkeys(findings)))


def _exists(value: Any, place: str) -> bool:
    try:
        pointer.lookup(value, place)
    except LookupError:
        return False
    return True
