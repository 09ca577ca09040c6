"""`schemalab fix`: a schema or a tool list, rewritten so that a target takes it."""

import click

from schemalab import providers
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, read_text, say, say_json
from schemalab.cli.options import json_option, role_options, target_options
from schemalab.cli.report import one_line, print_findings, print_json, tally
from schemalab.doctor.finding import Role
from schemalab.doctor.fix import fix
from schemalab.text.document import Document, parse


@click.command("fix")
@click.argument("files", metavar="SCHEMA...", nargs=-1, required=True)
@target_options
@role_options
@json_option
def command(
    files: tuple[str, ...],
    provider: str | None,
    model: str | None,
    endpoint: str | None,
    role: Role | None,
    strict: bool | None,
    as_json: bool,
) -> None:
    """Rewrite schemas or tool lists so that a provider takes them. No file is changed.

    The result goes to standard output; the fixes and the findings that remain go to standard error.
    Exit status 1 means that something would still be rejected. `-` is standard input.
    """
    target = providers.target(provider or "shannon", model, endpoint)

    def fix_file(file: str) -> int:
        document = parse(read_text(file), name=file)
        fixed = fix(document, target, role=role, strict=strict)
        if as_json:
            fixes = [each.as_json() for each in fixed.fixes]
            findings = [finding.as_json() for finding in fixed.findings]
            say_json({"file": file, "schema": fixed.value, "fixes": fixes, "findings": findings})
        else:
            print_json(fixed.value)
            made = (
                f"{file}:{document.line(each.pointer)}: {each.meaning}: {each.summary} [{each.rule}]"
                for each in fixed.fixes
            )
            say("".join(f"{one_line(line)}\n" for line in made), err=True, newline=False)
            print_findings(f"{file} (fixed)", Document.of(fixed.value), fixed.findings, err=True)
            count = f"{len(fixed.fixes)} fix{'es' * (len(fixed.fixes) != 1)}"
            say(one_line(f"{file}: {count} for {target}; left: {tally(fixed.findings)}"), err=True, bold=True)
        return FAULT_FOUND if any(finding.effect == "rejected" for finding in fixed.findings) else FINE

    for_each_file(files, as_json, fix_file)
