"""`schemalab fix`: a schema or a tool list, rewritten so that one target or several take it."""

import click

from schemalab.cli.console import for_each_file, say, say_json
from schemalab.cli.options import json_option, role_options, targets_from, targets_options
from schemalab.cli.report import findings_as_json, one_line, print_findings, print_json, status_of, tally
from schemalab.cli.schemas import read_named
from schemalab.doctor.finding import Role
from schemalab.doctor.fix.collisions import collisions
from schemalab.doctor.fix.portable import Portable, fix_for_all
from schemalab.text.document import Document


@click.command("fix")
@click.argument("files", metavar="SCHEMA...", nargs=-1, required=True)
@targets_options
@role_options
@json_option
def command(
    files: tuple[str, ...],
    providers: tuple[str, ...],
    models: tuple[str, ...],
    endpoints: tuple[str, ...],
    role: Role | None,
    strict: bool | None,
    as_json: bool,
) -> None:
    """Rewrite schemas or tool lists so that every provider named takes them. No file is changed.

    The result goes to standard output; the fixes and the findings that remain go to standard error.
    Exit status 1 means that something would still be rejected. `-` is standard input.
    """
    targets = targets_from(providers, models, endpoints)

    def fix_file(file: str) -> int:
        document = read_named(file)
        fixed = fix_for_all(document, targets, role=role, strict=strict)
        colliding = collisions(document, fixed.findings, role=role, strict=strict)
        if as_json:
            fixes = [each.as_json() for each in fixed.fixes]
            say_json(
                {"file": file, "schema": fixed.value, "fixes": fixes, "findings": findings_as_json(fixed.findings)}
                | ({"collisions": [each.as_json() for each in colliding]} if len(targets) > 1 else {})
            )
        else:
            _print_fixed(file, document, fixed)
            for each in colliding:
                say(one_line(f"{file}: {each.message}"), err=True, fg="red", bold=True)
        return status_of(fixed.findings)

    for_each_file(files, as_json, fix_file)


def _print_fixed(file: str, document: Document, fixed: Portable) -> None:
    print_json(fixed.value)
    fixes, result = fixed.fixes, Document.of(fixed.value)
    for each in fixes:
        say(one_line(f"{file}:{document.line(each.pointer)}: {each.meaning}: {each.summary} [{each.rule}]"), err=True)
    say(one_line(f"{file}: {len(fixes)} fix{'es' * (len(fixes) != 1)}"), err=True, bold=True)
    for target, findings in fixed.findings.items():
        summary = f"{file}: left for {target}: {tally(findings)}"
        print_findings(f"{file} (fixed)", result, findings, err=True, summary=summary)
