"""What `check` found in one file, and the three ways to print it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from schemalab.cli.console import say, say_json
from schemalab.cli.gate import Acceptance, Gate
from schemalab.cli.github import annotate_finding
from schemalab.cli.report import (
    by_target,
    findings_as_json,
    one_line,
    print_findings,
    print_json,
    print_route,
    tally,
)
from schemalab.cli.routes import Route
from schemalab.cli.schemas import file_parsed
from schemalab.conversation.tools import Tool
from schemalab.doctor.finding import EFFECTS, Finding
from schemalab.importers.sources.uses import Use
from schemalab.providers import Target
from schemalab.text import pointer
from schemalab.text.document import Document, Source, Unknown
from schemalab.wire.tools import field_among

if TYPE_CHECKING:
    from schemalab.doctor.reception import Reception
    from schemalab.doctor.witness import Witness

_Found = dict[Target, list[Finding]]


@dataclass
class Checked:
    """One schema or tool list, and what each target makes of it."""

    file: str
    label: str  # with the model's name, if the file has others
    document: Document
    use: Use
    live_tools: Sequence[Tool] = ()  # a server's have no file to look a line up in, so its findings name their field
    routes: dict[Target, Route] = field(default_factory=dict)
    found: dict[Target, list[Finding]] = field(default_factory=dict)
    accepted: dict[Target, list[Finding]] = field(default_factory=dict)
    repeats: dict[Target, list[Finding]] = field(default_factory=dict)  # that an earlier model of the file has too
    witnesses: "dict[Target, Mapping[Finding, Witness]]" = field(default_factory=dict)
    received: dict[Target, dict[str, Any]] = field(default_factory=dict)

    def add(self, target: Target, route: Route, gate: Gate, *, received: bool, witness: bool) -> None:
        self.routes[target] = route
        findings = route.findings(target)
        if self.live_tools:
            findings = [replace(each, field=field_among(self.live_tools, each.pointer)) for each in findings]
        names = [self.file, f"{self.file}:{self.document.root}"] if isinstance(self.document, Source) else [self.file]
        self.found[target], self.accepted[target] = gate.sort(names, findings)
        seen = self._reception(target) if received or witness else None
        self.witnesses[target] = seen.witnesses(self.found[target]) if seen and witness else {}
        self.received[target] = _received(seen) if seen and received else {}

    def _reception(self, target: Target) -> "Reception":
        from schemalab.doctor.reception import reception

        route = self.routes[target]
        return reception(route.document, target, route.role, route.strict)

    def identity(self, target: Target, finding: Finding) -> Hashable:
        """The same for a declaration's finding in every model that holds it, wherever in the schema it lands."""
        place, origins = finding.pointer, self.document.origins if isinstance(self.document, Source) else {}
        while place and place not in origins:
            place = pointer.parent(place)
        span = origins[place].span if place in origins else None
        return target.provider, target.model, finding.rule, finding.effect, span, finding.pointer.removeprefix(place)

    def summary(self, target: Target) -> str:
        repeats = self.repeats.get(target, [])
        asides = {"shown above": repeats, "accepted": self.accepted[target]}
        aside = ", ".join(f"{len(findings)} {what}" for what, findings in asides.items() if findings)
        return f"{self.label}: {tally(self.found[target] + repeats)} for {target}{f' ({aside})' if aside else ''}"


class CheckedFile:
    """`root` is the file read as one schema, and `models` are all that is judged in it."""

    def __init__(
        self,
        file: str,
        root: Document,
        models: Sequence[tuple[Document, Use]],
        live_tools: Sequence[Tool],
    ) -> None:
        self.file = file
        is_named = file.endswith(f":{_name(root)}")
        has_choice = len(models) > 1 or (isinstance(root, Source) and len(root.roots) > 1 and not is_named)
        labels = [f"{file}:{_name(each)}" for each, _ in models] if has_choice else [file]
        self.models = [Checked(file, label, *each, live_tools) for label, each in zip(labels, models, strict=True)]
        self.main = next((each for each in self.models if _name(each.document) == _name(root)), self.models[0])

    def drop_repeats(self) -> None:
        """A finding in what several models share stays with the first of them."""
        shown: set[Hashable] = set()
        accepted: set[Hashable] = set()
        for model in self.models if len(self.models) > 1 else ():
            model.found, model.repeats = _new_and_repeated(model, model.found, shown)
            model.accepted, _ = _new_and_repeated(model, model.accepted, accepted)

    def failing(self, gate: Gate) -> list[Finding]:
        return [each for model in self.models for found in model.found.values() for each in found if gate.fails(each)]

    @property
    def unknowns(self) -> list[Unknown]:
        sources = [each.document for each in self.models if isinstance(each.document, Source)]
        return sorted(dict.fromkeys(each for source in sources for each in source.unknowns), key=lambda each: each.line)


def _name(document: Document) -> str:
    return document.root if isinstance(document, Source) else ""


def _new_and_repeated(model: Checked, found: _Found, seen: set[Hashable]) -> tuple[_Found, _Found]:
    new: _Found = {target: [] for target in found}
    repeated: _Found = {target: [] for target in found}
    for target, findings in found.items():
        for each in findings:
            (repeated if model.identity(target, each) in seen else new)[target].append(each)
    seen.update(model.identity(target, each) for target, findings in new.items() for each in findings)
    return new, repeated


def _print_json(checked: CheckedFile, gate: Gate) -> None:
    findings, accepted = [], []
    for model in checked.models:
        findings += [each | _root(model) for each in findings_as_json(model.found, model.witnesses)]
        accepted += [each | _root(model) for each in findings_as_json(model.accepted)]
    line = {"file": checked.file, "findings": sorted(findings, key=lambda each: EFFECTS.index(each["effect"]))}
    line |= ({"accepted": accepted} if accepted else {}) | _about(checked.main)
    if isinstance(checked.main.document, Source):
        line["unknowns"] = [{"line": each.line, "field": each.field, "what": each.what} for each in checked.unknowns]
    say_json(line | ({"models": list(map(_about, checked.models))} if len(checked.models) > 1 else {}))


def _about(model: Checked) -> dict[str, Any]:
    helpers = by_target({target: route.as_json(target) for target, route in model.routes.items()})
    return by_target(model.received) | helpers | _root(model)


def _root(model: Checked) -> dict[str, Any]:
    return {"root": model.document.root} if isinstance(model.document, Source) else {}


def _print_text(checked: CheckedFile, gate: Gate) -> None:
    file, main = checked.file, checked.main.document
    if isinstance(main, Source):
        for each in checked.unknowns:
            say(one_line(f"{main.file or file}:{each.line}: not read: {each.field}: {each.what}"), fg="cyan")
    for model in checked.models:
        for target, findings in model.found.items():
            print_route(model.label, model.routes[target].sentence(target))
            witnesses, summary = model.witnesses[target], model.summary(target)
            print_findings(file, model.document, findings, witnesses=witnesses, summary=summary)
            _print_received(model.received[target])
    # A request that would be rejected has to be mended; a loss may be one that the owner can live with.
    if losses := [finding for finding in checked.failing(gate) if finding.effect != "rejected"]:
        say(one_line(f"To let a known finding pass, name it: {Acceptance.of(file, losses[0])}"), dim=True)


def _print_github(checked: CheckedFile, gate: Gate) -> None:
    for model in checked.models:
        file = "" if model.live_tools else file_parsed(model.file)
        for target, findings in model.found.items():
            for finding in findings:
                witness = model.witnesses[target].get(finding)
                sentence = witness.sentence if witness else ""
                annotate_finding(model.label, file, finding, str(target), fails=gate.fails(finding), witness=sentence)
            if model.use.via:
                say(one_line(f"Checked {model.label}: {model.routes[target].sentence(target)}"))
            say(one_line(f"Checked {model.summary(target)}"))


PRINTERS = {"text": _print_text, "json": _print_json, "github": _print_github}


def _print_received(shown: dict[str, Any]) -> None:
    if shown:
        say(f"As received{', folded because it is too large to write out' if 'folded' in shown else ''}:")
        print_json(shown.get("folded", shown["received"]))


def _received(seen: "Reception") -> dict[str, Any]:
    return {"received": None, "folded": seen.folded} if seen.whole is None else {"received": seen.whole}
