"""`schemalab check`: what a target would refuse, ignore or change in a schema or a tool list."""

from typing import TYPE_CHECKING, Any

import click

from schemalab import providers
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, read_text, say, say_json
from schemalab.cli.options import json_option, role_options, target_options
from schemalab.cli.report import print_findings, print_json, tally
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
@target_options
@role_options
@click.option("--received", is_flag=True, help="Also show the schema that the model gets.")
@click.option("--witness", is_flag=True, help="For each lost constraint, look for an answer that shows the loss.")
@json_option
def command(
    files: tuple[str, ...],
    provider: str | None,
    model: str | None,
    endpoint: str | None,
    role: Role | None,
    strict: bool | None,
    received: bool,
    witness: bool,
    as_json: bool,
) -> None:
    """Find what a provider would refuse, ignore or change in schemas or tool lists.

    Exit status 1 means that something would be rejected. `-` is standard input.
    """
    target = providers.target(provider or "shannon", model, endpoint)

    def check(file: str) -> int:
        document = parse(read_text(file), name=file)
        diagnosis = diagnose(document, target, role=role, strict=strict)
        findings = diagnosis.findings
        schemas = subjects(document, role, strict) if received or witness else []
        witnesses = _witnesses(schemas, target, findings) if witness else {}
        shown = _received(document, schemas, target) if received else {}
        if as_json:
            listed = [finding.as_json() for finding in findings]
            for finding, fields in zip(findings, listed, strict=True) if witnesses else ():
                fields |= {"witness": witnesses[finding].value} if finding in witnesses else {}
            say_json({"file": file, "findings": listed, **shown})
        else:
            summary = f"{file}: {tally(findings)} for {target}"
            print_findings(file, document, findings, witnesses=witnesses, summary=summary)
            if shown:
                say(f"As received{', folded because it is too large to write out' if 'folded' in shown else ''}:")
                print_json(shown.get("folded", shown["received"]))
        return FAULT_FOUND if diagnosis.worst == "rejected" else FINE

    for_each_file(files, as_json, check)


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
