"""`schemalab explain`: why a request fails, likeliest cause first."""

from dataclasses import replace
from typing import Any

import click

from schemalab import limits
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, read_bytes, read_text, say, say_json
from schemalab.cli.options import json_option, target_options
from schemalab.cli.report import print_findings, tally
from schemalab.client.secrets import Keyring
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request import Explanation, Repaired, explain, explain_error, read_pasted, repair, target_for
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile, schema_instead, with_body
from schemalab.text import jsontext
from schemalab.text.document import Document, decode_text


@click.command("explain")
@click.argument("files", metavar="[REQUEST]", nargs=-1)
@click.option("--error", "error_file", metavar="FILE", help="The error: a raw body, an SDK's exception or a log.")
@target_options
@click.option("--call", type=click.IntRange(min=1), metavar="N", help="Which of a script's calls, counted from 1.")
@click.option("--repair", "wants_repair", is_flag=True, help="Also print the repaired request.")
@json_option
def command(
    files: tuple[str, ...],
    error_file: str | None,
    provider: str | None,
    model: str | None,
    endpoint: Endpoint | None,
    call: int | None,
    wants_repair: bool,
    as_json: bool,
) -> None:
    """List what is wrong with a request body, a curl command or SDK code, likeliest cause first. Nothing is sent.

    With --error, REQUEST may be just a schema or tools, or be left out.
    The provider, model and endpoint that you leave out are read from the request and its error.
    Exit status 1 means a rejection. `-` is standard input.
    """

    if not files and not error_file:
        raise click.UsageError("Give a REQUEST, an --error, or both.")

    def explain_file(file: str) -> int:
        if files and file == error_file == "-":
            raise SchemaLabError("Standard input can hold the request or its error, not both.")
        text = read_text(file, limits.REQUEST_BYTES) if files else ""
        error = _read_error(error_file) if error_file else ""
        schema = schema_instead(text, file) if files and error_file else None
        if schema or not files:
            if wants_repair:
                raise SchemaLabError("--repair needs the whole request. For a schema, use `schemalab fix`.")
            if not error.strip():
                raise SchemaLabError("the error is empty, and there is no request to check")
            found = explain_error(error, schema, provider, model, endpoint)
            document = Keyring().hide(schema.text) if schema else ""
            return _report(file, replace(schema, text=document) if schema else Document.of({}), found, as_json)
        request = read_pasted(text, name=file, endpoint=endpoint, error=error, call=call or 0)
        error = request.keyring.hide(error)
        target = target_for(request, error, provider, model, endpoint)
        explanation = request.keyring.hide_known(explain(request, target, error))
        repaired = request.keyring.hide(repair(request, target, error)) if wants_repair else None
        status = _report(file, request.document, explanation, as_json, repaired, request)
        if repaired and not as_json:
            _print_repaired(repaired, with_body(request, repaired.body))
        return status

    for_each_file(files or [str(error_file)], as_json, explain_file)


def _report(
    file: str,
    document: Document,
    explanation: Explanation,
    as_json: bool,
    repaired: Repaired | None = None,
    request: RequestFile | None = None,
) -> int:
    findings, script = explanation.findings, request.script if request else None
    if as_json:
        line: dict[str, Any] = {"file": file, "findings": [each.as_json() for each in findings]}
        mended = {"repaired": repaired.body, "changes": repaired.changes} if repaired else {}
        line |= {"script": request.keyring.hide(script.as_json(request.body))} if request and script else {}
        say_json({**line, "recognised": explanation.recognised, **mended})
    else:
        err = repaired is not None  # standard output is then the new request alone
        if script:
            say(f"{script.summary}{' Choose another with --call.' * (len(script.calls) > 1)}", err=err)
        if explanation.error_message:
            say(f"The server said: {explanation.error_message[:1000]}", err=err)
        if not explanation.recognised:
            shrink = f"To find the part that causes it, run: schemalab shrink {file} --base-url URL"
            say(f"We do not recognise this error. {shrink if request else 'Give its request.'}", err=err, bold=True)
        print_findings(file, document, [each for each in findings if each.effect != "note"], err=err, keep_order=True)
        print_findings(file, document, [each for each in findings if each.effect == "note"], err=err)
        say(f"{file}: {tally(findings)} for {explanation.target}", err=err, bold=True)
    is_rejected = explanation.error_message or any(finding.effect == "rejected" for finding in findings)
    return FAULT_FOUND if is_rejected else FINE


def _read_error(file: str) -> str:
    try:
        return decode_text(read_bytes(file, limits.REQUEST_BYTES))
    except SchemaLabError as error:
        raise SchemaLabError(f"the error file {file}: {error}") from None


def _print_repaired(repaired: Repaired, text: str | None) -> None:
    for change in repaired.changes or ["Nothing was changed."]:
        say(f"repair: {change}", err=True)
    for finding in repaired.findings:
        if finding.effect != "note":
            say(f"still {finding.effect}: {finding.message} [{finding.rule}]", err=True)
    if text is None:
        say("These changes cannot be written into the script by themselves. It should send this body:", err=True)
    say((text or jsontext.pretty(repaired.body)).rstrip("\n"))
