"""`schemalab check`: what targets would refuse, ignore or change in a schema or a tool list."""

from typing import Any

import click

from schemalab.cli.console import for_each_file, say, say_json
from schemalab.cli.folders import with_folders_opened
from schemalab.cli.options import helper_option, json_option, role_options, targets_from, targets_options
from schemalab.cli.report import (
    by_target,
    findings_as_json,
    helpers_as_json,
    one_line,
    print_findings,
    print_json,
    print_route,
    status_of,
    tally,
)
from schemalab.cli.schemas import read_named
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Role
from schemalab.doctor.helpers import native_target
from schemalab.doctor.reception import Reception, reception
from schemalab.text.document import Document, Source


@click.command("check")
@click.argument("files", metavar="SCHEMA...", nargs=-1, required=True)
@targets_options
@role_options
@helper_option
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
    helper: bool,
    received: bool,
    witness: bool,
    as_json: bool,
) -> None:
    """Find what each provider named would refuse, ignore or change in schemas or tool lists.

    Exit status 1 means that something would be rejected. `-` is standard input, and a folder is searched.
    `models.py:Invoice` and `app.models:Invoice` are imported; `schema.ts:Invoice` is only parsed.
    """
    named = targets_from(providers, models, endpoints)

    def check(file: str) -> int:
        document = read_named(file, helper=helper)
        targets = named if endpoints else [native_target(document, each, role or "output", strict) for each in named]
        found = {target: diagnose(document, target, role=role, strict=strict).findings for target in targets}
        seen = {target: reception(document, target, role, strict) for target in targets if received or witness}
        witnesses = {target: seen[target].witnesses(found[target]) if witness else {} for target in targets}
        shown = {target: _received(seen[target]) if received else {} for target in targets}
        if as_json:
            say_json(
                {
                    "file": file,
                    "findings": findings_as_json(found, witnesses),
                    **by_target(shown),
                    **helpers_as_json(document, targets, role, strict),
                    **_reading(document),
                }
            )
        else:
            _print_unknowns(file, document)
            for target, findings in found.items():
                print_route(file, document, target, role, strict)
                summary = f"{file}: {tally(findings)} for {target}"
                print_findings(file, document, findings, witnesses=witnesses[target], summary=summary)
                _print_received(shown[target])
        return status_of(found)

    for_each_file(with_folders_opened(files), as_json, check)


def _reading(document: Document) -> dict[str, Any]:
    if not isinstance(document, Source):
        return {}
    return {
        "root": document.root,
        "unknowns": [{"line": each.line, "field": each.field, "what": each.what} for each in document.unknowns],
    }


def _print_unknowns(file: str, document: Document) -> None:
    if isinstance(document, Source):
        for each in document.unknowns:
            say(one_line(f"{document.file or file}:{each.line}: not read: {each.field}: {each.what}"), fg="cyan")
        if len(document.roots) > 1 and not file.endswith(f":{document.root}"):
            say(one_line(f"{file}: checking {document.root}; write {file}:NAME for another"), dim=True)


def _print_received(shown: dict[str, Any]) -> None:
    if shown:
        say(f"As received{', folded because it is too large to write out' if 'folded' in shown else ''}:")
        print_json(shown.get("folded", shown["received"]))


def _received(seen: Reception) -> dict[str, Any]:
    return {"received": None, "folded": seen.folded} if seen.whole is None else {"received": seen.whole}
