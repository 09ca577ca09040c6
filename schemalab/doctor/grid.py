"""One schema against providers, their families and endpoints, as an output and as a tool."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from schemalab import providers
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.diagnose import diagnose, sending_findings, worst_first
from schemalab.doctor.finding import Effect, Finding, Role
from schemalab.doctor.subjects import tools_in
from schemalab.providers import Provider, Target
from schemalab.schema import worktime
from schemalab.text.document import Document


@dataclass(frozen=True)
class Cell:
    target: Target
    role: Role
    label: str  # the provider, and the family where it has several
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
    def is_known(self) -> bool:
        """Whether a lack of findings says anything."""
        return self.target.family is not None and self.target.facts.knows_keywords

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
def portability(document: Document, *, strict: bool | None = None, also: Container[str] = ()) -> Portability:
    """For the providers that ask for a row, and those named in `also`. A tool list gets tool cells only."""
    roles: tuple[Role, ...] = ("output", "tool") if tools_in(document, None) is None else ("tool",)
    cells = []
    for provider in (each for each in providers.everyone() if each.in_grid or each.name in also):
        for label, model in _rows(provider):
            for endpoint in filter(_is_widespread if provider.name == providers.GENERIC else None, provider.endpoints):
                target = Target(provider.name, model, endpoint)
                cells += [Cell(target, role, label, _findings(document, target, role, strict)) for role in roles]
    return Portability(cells)


def _is_widespread(endpoint: Endpoint) -> bool:
    return endpoint in providers.load(providers.DEFAULT).endpoints


def _rows(provider: Provider) -> Iterator[tuple[str, str]]:
    """(label, model): a row for each family that asks for one, else one for the provider."""
    models: dict[str, str] = {}
    for family in provider.families:
        if family.in_grid:
            models.setdefault(family.name, family.models[0])
    for name, model in models.items():
        yield name if provider.label in name else f"{provider.label}, {name}", model
    if not models:
        yield provider.label, provider.default_model


def _findings(document: Document, target: Target, role: Role, strict: bool | None) -> list[Finding]:
    findings = diagnose(document, target, role=role, strict=strict).findings
    said = {finding.rule for finding in findings}
    unforced = (found for found in sending_findings(target, role, strict, forcing=True) if found.rule not in said)
    return worst_first([*findings, *unforced])
