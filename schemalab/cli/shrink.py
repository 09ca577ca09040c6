"""`schemalab shrink`: the smallest request that a server rejects with the same error."""

import click

from schemalab import limits
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, read_text, say, say_json
from schemalab.cli.options import json_option, server_options, url_model_option
from schemalab.cli.report import print_findings
from schemalab.cli.server import client_for, read_request, watch
from schemalab.client.batch import Batch
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.shrink import Shrunk, shrink, shrink_budget, shrink_estimate
from schemalab.text.document import Document


@click.command("shrink")
@click.argument("file", metavar="REQUEST")
@click.option("--error", "error_file", metavar="FILE", help="The error that you met. No other is shrunk for.")
@server_options
@url_model_option
@click.option(
    "--budget",
    type=click.IntRange(1, limits.BATCH_REQUESTS),
    metavar="N",
    help="The most requests to send. [default: by the request's size]",
)
@json_option
def command(
    file: str,
    error_file: str | None,
    base_url: str | None,
    endpoint: Endpoint | None,
    key_env: str | None,
    model: str | None,
    budget: int | None,
    as_json: bool,
) -> None:
    """Cut a rejected request down, against the live server, to the smallest that fails with the same error.

    Prints a bug report. Ctrl+C stops and keeps the smallest so far. Exit status 1 means that the server
    rejected the request, and 0 that it accepted it.
    """

    def shrink_file(file: str) -> int:
        request = read_request(file, endpoint, base_url, model)
        client = client_for(base_url, key_env, request)
        batch = Batch(budget or shrink_budget(request.request))
        error = read_text(error_file, limits.REQUEST_BYTES) if error_file else ""
        if estimate := shrink_estimate(client.connection, request.request, batch.budget):
            say(estimate, err=True, dim=True)
        shrunk = watch(client, batch, lambda: shrink(client, request, batch, error=error))
        if shrunk.status is None and not shrunk.accepted:
            raise SchemaLabError(request.keyring.hide_known(shrunk.reason))
        if as_json:
            names = ("request", "sent", "guilty", "status", "complete", "reason")
            outcome = {name: getattr(shrunk, name) for name in names} | {"message": shrunk.error}
            say_json(request.keyring.hide(outcome))
        else:
            _print_outcome(file, request.document, shrunk)
        return FINE if shrunk.accepted else FAULT_FOUND

    for_each_file([file], as_json, shrink_file)


def _print_outcome(file: str, document: Document, shrunk: Shrunk) -> None:
    """Standard output is the report alone."""
    message, evidence = "The error depends on this.", "measured here, by cutting it out"
    marks = [Finding("shrink", "rejected", place, document.line(place), message, evidence) for place in shrunk.guilty]
    print_findings(file, document, marks, err=True, keep_order=True)
    say(f"{file}: {shrunk.reason} Requests sent: {shrunk.sent}.", err=True, bold=True)
    say(shrunk.report, newline=False)
