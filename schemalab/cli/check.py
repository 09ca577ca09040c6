"""`schemalab check`: what targets would refuse, ignore or change in a schema or a tool list."""

import sys
from collections.abc import Sequence

import click

from schemalab.cli.checked import PRINTERS, CheckedFile
from schemalab.cli.console import FAULT_FOUND, FINE, error_printer, say, worst_status
from schemalab.cli.folders import with_folders_opened
from schemalab.cli.gate import Gate
from schemalab.cli.github import annotate_error
from schemalab.cli.options import helper_option, json_option, role_options, targets_from, targets_options
from schemalab.cli.report import (
    one_line,
)
from schemalab.cli.routes import Options, Route
from schemalab.cli.schemas import file_parsed, models_of, read_named
from schemalab.conversation.tools import Tool
from schemalab.doctor.finding import Effect, Role
from schemalab.errors import SchemaLabError
from schemalab.text.document import Document


@click.command("check")
@click.argument("files", metavar="[SCHEMA]...", nargs=-1)
@click.option("--mcp", metavar="COMMAND_OR_URL", multiple=True, help="Check the tools of a live MCP server.")
@targets_options
@role_options
@helper_option
@click.option("--received", is_flag=True, help="Also show the schema that the model gets.")
@click.option("--witness", is_flag=True, help="For each lost constraint, look for an answer that shows the loss.")
@click.option(
    "--fail-on",
    type=click.Choice(["rejected", "ignored", "changed"]),
    default="rejected",
    help="Exit with 1 for this effect, or one before it in the list. [default: rejected]",
)
@click.option("--accept", metavar="RULE[@PLACE]", multiple=True, help="Let a known finding pass; may be repeated.")
@click.option("--only-schemas", is_flag=True, help="Pass over named files that hold no schema, as in a folder.")
@click.option("--format", "form", type=click.Choice(list(PRINTERS)), help="[default: text]")
@json_option
def command(
    files: tuple[str, ...],
    mcp: tuple[str, ...],
    providers: tuple[str, ...],
    models: tuple[str, ...],
    endpoints: tuple[str, ...],
    role: Role | None,
    strict: bool | None,
    helper: bool | None,
    received: bool,
    witness: bool,
    fail_on: Effect,
    accept: tuple[str, ...],
    only_schemas: bool,
    form: str | None,
    as_json: bool,
) -> None:
    """Find what each provider named would refuse, ignore or change in schemas or tool lists.

    Exit status 1 means that something would be rejected, or meets --fail-on. `-` is standard input, and a folder is
    searched. `models.py:Invoice` and `app.models:Invoice` are imported; `schema.ts:Invoice` is only parsed. So is
    `models.py`, which stands for all its models.
    """
    if not files and not mcp:
        raise click.UsageError("Missing argument 'SCHEMA...', or --mcp.")
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} exclude each other.")
    form = "json" if as_json else form or "text"
    named, gate = targets_from(providers, models, endpoints), Gate(fail_on, accept)

    def check(file: str, document: Document, live_tools: Sequence[Tool] = ()) -> int:
        checked = CheckedFile(file, document, models_of(file, document), live_tools)
        for model in checked.models:
            for target in named:
                route = Route.of(model.document, model.use, Options(role, strict, helper), [target])
                model.add(
                    target if endpoints else route.native(target), route, gate, received=received, witness=witness
                )
        checked.drop_repeats()
        PRINTERS[form](checked, gate)
        return FAULT_FOUND if checked.failing(gate) else FINE

    files_taken = with_folders_opened(files, only_schemas=only_schemas)
    report = _annotate_file_error if form == "github" else error_printer(form == "json")
    status = worst_status(files_taken, lambda file: check(file, read_named(file, helper=helper is not False)), report)
    if mcp:
        from schemalab.cli.mcp import check_servers

        status = max(status, check_servers(mcp, check, _annotate_server_error if form == "github" else report))
    for acceptance in gate.unused:
        say(one_line(f"{acceptance} matched no finding."), err=True, dim=True)
    sys.exit(status)


def _annotate_file_error(argument: str, error: SchemaLabError) -> None:
    annotate_error(argument, file_parsed(argument), error)


def _annotate_server_error(title: str, error: SchemaLabError) -> None:
    """A server's command may also be the name of a file."""
    annotate_error(title, "", error)
