"""`schemalab check`: what targets would refuse, ignore or change in a schema or a tool list."""

from typing import TYPE_CHECKING, Any

import click

from schemalab.cli.console import for_each_file, read_text, say, say_json
from schemalab.cli.options import json_option, role_options, targets_from, targets_options
from schemalab.cli.report import findings_as_json, print_findings, print_json, status_of, tally, target_name
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.received import receive
from schemalab.doctor.subjects import Subject, replaced, subjects
from schemalab.providers import Target
from schemalab.text import pointer
from schemalab.text.document import Document, parse

if TYPE_CHECKING:
    from schemalab.doctor.witness import Witness


@click.command("check")
@click.argument("files", metavar="SCHEMA...", nargs=-1, required=True)
@targets_options
@role_options
@click.option("--received", is_flag=True, help="Also show the schema that the model gets.")
@click.option("--witness", is_flag=True, help="For each lost constraint, look for an answer that shows the loss.")
@json_option
def command(
    files: tuple[str, ...],
    providers: tuple[str, ...],
    models: tuple[str, ...],
    endpoints: tuple[str, ...],
    role: Role | None,
    strict: bool | None,
    received: bool,
    witness: bool,
    as_json: bool,
) -> None:
    """Find what each provider named would refuse, ignore or change in schemas or tool lists.

    Exit status 1 means that something would be rejected. `-` is standard input.
    """
    targets = targets_from(providers, models, endpoints)

    def check(file: str) -> int:
        document = parse(read_text(file), name=file)
        found = {target: diagnose(document, target, role=role, strict=strict).findings for target in targets}
        schemas = subjects(document, role, strict) if received or witness else []
        witnesses = {target: _witnesses(schemas, target, found[target]) if witness else {} for target in targets}
        shown = {target: _received(document, schemas, target) if received else {} for target in targets}
        if as_json:
            say_json({"file": file, "findings": findings_as_json(found, witnesses), **_by_target(shown)})
        else:
            for target, findings in found.items():
                summary = f"{file}: {tally(findings)} for {target}"
                print_findings(file, document, findings, witnesses=witnesses[target], summary=summary)
                _print_received(shown[target])
        return status_of(found)

    for_each_file(files, as_json, check)


def _by_target(shown: dict[Target, dict[str, Any]]) -> dict[str, Any]:
    """Of several targets, each field holds a value for each of them."""
    if len(shown) == 1:
        return next(iter(shown.values()))
    merged: dict[str, Any] = {}
    for target, fields in shown.items():
        for field, value in fields.items():
            merged.setdefault(field, {})[target_name(target, shown)] = value
    return merged


def _print_received(shown: dict[str, Any]) -> None:
    if shown:
        say(f"As received{', folded because it is too large to write out' if 'folded' in shown else ''}:")
        print_json(shown.get("folded", shown["received"]))


def _witnesses(schemas: list[Subject], target: Target, findings: list[Finding]) -> "dict[Finding, Witness]":
    from schemalab.doctor.witness import add_witnesses

    witnesses: dict[Finding, Witness] = {}
    for subject in schemas:
        own = [finding for finding in findings if pointer.is_within(finding.pointer, subject.pointer)]
        received = receive(subject.schema, target, subject.role, strict=subject.strict)
        witnesses |= add_witnesses(subject.schema, received, own, at=subject.pointer)
    return witnesses


def _received(document: Document, schemas: list[Subject], target: Target) -> dict[str, Any]:
    """A tool list comes back as it was written, with each schema as received."""
    changes: dict[str, Any] = {}
    for subject in schemas:
        received = receive(subject.schema, target, subject.role, strict=subject.strict)
        if received.changed and received.whole is None:
            return {"received": None, "folded": received.folded}
        changes[subject.pointer] = received.schema
    return {"received": replaced(document.value, changes)}
