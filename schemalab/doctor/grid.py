"""One schema against providers, their families and endpoints, as an output and as a tool."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from schemalab import providers
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.diagnose import diagnose, sending_findings, worst_first
from schemalab.doctor.facts import UNCONFIRMED
from schemalab.doctor.finding import Effect, Finding, Measurement, Role
from schemalab.doctor.subjects import tools_in
from schemalab.providers import Provider, Target
from schemalab.schema import worktime
from schemalab.text.document import Document


@dataclass(frozen=True)
class Cell:
    target: Target
    role: Role
    label: str  # the provider, and its family or model where that matters
    findings: list[Finding]  # worst first

    @property
    def column(self) -> str:
        """Formats that few providers have share a column, since none has two of them."""
        return self.target.endpoint if _is_widespread(self.target.endpoint) else "own format"

    @property
    def effect(self) -> Effect | None:
        """The worst effect; None where there is no finding."""
        return self.findings[0].effect if self.findings else None

    @property
    def is_ignored_whole(self) -> bool:
        """The schema is not read, or goes as a tool that is not forced: one finding, yet worse than any keywords."""
        about_all = (each for each in self.findings if not each.pointer and not any(each.lost))
        return self.effect == "ignored" and any(each.effect == "ignored" for each in about_all)

    @property
    def is_known(self) -> bool:
        """Whether a lack of findings says anything."""
        is_in_doubt = any(each.evidence.startswith(UNCONFIRMED) for each in self.findings)
        return self.target.family is not None and self.target.facts.knows_keywords and not is_in_doubt

    @property
    def is_whole(self) -> bool:
        return self.effect in (None, "note")


@dataclass(frozen=True)
class Portability:
    cells: list[Cell]

    @property
    def whole(self) -> list[Cell]:
        """The cells that are known to refuse, drop and change nothing."""
        return [cell for cell in self.cells if cell.is_whole and cell.is_known]

    def nearest_whole(self, target: Target, role: Role) -> Cell | None:
        """The least change of target that takes the schema whole: often the same model on another endpoint."""
        return min(
            self.whole,
            key=lambda cell: (
                cell.role != role,
                cell.target.provider != target.provider,
                cell.target.family != target.family,
                cell.target.endpoint != target.endpoint,
            ),
            default=None,
        )


def better_target(grid: Portability, target: Target, role: Role) -> tuple[Target, Role, str] | None:
    """A target that takes the schema whole, with its row's label. Within a family, the model stays the user's."""
    cell = grid.nearest_whole(target, role)
    if cell is None:
        return None
    is_same_family = (cell.target.provider, cell.target.family) == (target.provider, target.family)
    return replace(target, endpoint=cell.target.endpoint) if is_same_family else cell.target, cell.role, cell.label


@worktime.limited()
def portability(
    document: Document,
    *,
    strict: bool | None = None,
    also: Container[str] = (),
    in_use: Target | None = None,
    measured: tuple[Measurement, ...] = (),
) -> Portability:
    """For the providers that ask for a row, and those named in `also`. A tool list gets tool cells only.

    The model `in_use` leads, in place of its family's row, with what its server reports and what was `measured` of it.
    """
    roles: tuple[Role, ...] = ("output", "tool") if tools_in(document, None) is None else ("tool",)
    rows = [row for each in providers.everyone() if each.in_grid or each.name in also for row in _rows(each)]
    if in_use:
        rows = [in_use, *(row for row in rows if (row.provider, row.family) != (in_use.provider, in_use.family))]
    cells = []
    for row in rows:
        evidence = measured if row is in_use else ()
        for target in (replace(row, endpoint=endpoint) for endpoint in _endpoints(row)):
            cells += [
                Cell(target, role, _label(row), _findings(document, target, role, strict, evidence)) for role in roles
            ]
    return Portability(cells)


def _is_widespread(endpoint: Endpoint) -> bool:
    return endpoint in providers.load(providers.DEFAULT).endpoints


def _rows(provider: Provider) -> list[Target]:
    """A row for each family that asks for one, else one for the provider's usual model."""
    models = [family.models[0] for family in provider.families if family.in_grid] or [provider.default_model]
    return [providers.target(provider.name, model) for model in models]


def _endpoints(row: Target) -> Iterable[Endpoint]:
    served = filter(_is_widespread if row.provider == providers.GENERIC else None, row.facts.endpoints)
    return dict.fromkeys([*served, row.endpoint])


def _label(row: Target) -> str:
    """A row speaks for no more than was judged: a family whose models all behave alike, or else one model."""
    family, facts = row.family, row.facts
    if len(facts.families) < 2:
        return facts.label
    if family and family.in_grid and sum(other.name == family.name for other in facts.families) == 1:
        return family.name if facts.label in family.name else f"{facts.label}, {family.name}"
    return f"{facts.label}, {row.model}"


def _findings(
    document: Document, target: Target, role: Role, strict: bool | None, measured: tuple[Measurement, ...]
) -> list[Finding]:
    findings = diagnose(document, target, role=role, strict=strict, measured=measured).findings
    said = {finding.rule for finding in findings}
    about_sending = sending_findings(target, role, strict, measured, forcing=True)
    return worst_first([*findings, *(found for found in about_sending if found.rule not in said)])
