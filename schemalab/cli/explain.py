"""`schemalab explain`: why a request fails, likeliest cause first."""

import click

from schemalab import limits
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, read_bytes, say, say_json
from schemalab.cli.options import json_option, target_options
from schemalab.cli.report import print_findings, tally
from schemalab.cli.server import read_request
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request import Explanation, Repaired, explain, repair, target_for
from schemalab.errors import SchemaLabError
from schemalab.text import jsontext
from schemalab.text.document import decode_text


@click.command("explain")
@click.argument("files", metavar="REQUEST", nargs=-1, required=True)
@click.option("--error", "error_file", metavar="FILE", help="The error: a raw body, an SDK's exception or a log.")
@target_options
@click.option("--repair", "wants_repair", is_flag=True, help="Also print the repaired request.")
@json_option
def command(
    files: tuple[str, ...],
    error_file: str | None,
    provider: str | None,
    model: str | None,
    endpoint: Endpoint | None,
    wants_repair: bool,
    as_json: bool,
) -> None:
    """List what is wrong with a request body or a curl command, likeliest cause first. Nothing is sent.

    The provider, model and endpoint that you leave out are read from the request and its error.
    Exit status 1 means a rejection. `-` is standard input.
    """

    def explain_file(file: str) -> int:
        if file == error_file == "-":
            raise SchemaLabError("Standard input can hold the request or its error, not both.")
        request = read_request(file, endpoint)
        error = request.keyring.hide(_read_error(error_file)) if error_file else ""
        target = target_for(request, error, provider, model, endpoint)
        explanation = request.keyring.hide_known(explain(request, target, error))
        findings = explanation.findings
        repaired = request.keyring.hide(repair(request, target, error)) if wants_repair else None
        if as_json:
            line = {"file": file, "findings": [each.as_json() for each in findings]}
            mended = {"repaired": repaired.body, "changes": repaired.changes} if repaired else {}
            say_json({**line, "recognised": explanation.recognised, **mended})
        else:
            # With --repair, standard output is the new request alone.
            _print_error(file, explanation, err=wants_repair)
            causes = [finding for finding in findings if finding.effect != "note"]
            print_findings(file, request.document, causes, err=wants_repair, keep_order=True)
            print_findings(file, request.document, [f for f in findings if f.effect == "note"], err=wants_repair)
            say(f"{file}: {tally(findings)} for {target}", err=wants_repair, bold=True)
            if repaired:
                _print_repaired(repaired)
        is_rejected = explanation.error_message or any(finding.effect == "rejected" for finding in findings)
        return FAULT_FOUND if is_rejected else FINE

    for_each_file(files, as_json, explain_file)


def _read_error(file: str) -> str:
    try:
        return decode_text(read_bytes(file, limits.REQUEST_BYTES))
    except SchemaLabError as error:
        raise SchemaLabError(f"the error file {file}: {error}") from None


def _print_error(file: str, explanation: Explanation, err: bool) -> None:
    if explanation.error_message:
        say(f"The server said: {explanation.error_message[:1000]}", err=err)
    if not explanation.recognised:
        advice = f"To find the part that causes it, run: schemalab shrink {file} --base-url URL"
        say(f"We do not recognise this error. {advice}", err=err, bold=True)


def _print_repaired(repaired: Repaired) -> None:
    for change in repaired.changes or ["Nothing was changed."]:
        say(f"repair: {change}", err=True)
    for finding in repaired.findings:
        if finding.effect != "note":
            say(f"still {finding.effect}: {finding.message} [{finding.rule}]", err=True)
    say(jsontext.pretty(repaired.body))
