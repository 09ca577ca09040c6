import sys
from dataclasses import replace
from typing import Any

import click

from schemalab import limits, wire
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, say, say_json
from schemalab.cli.options import json_option, server_options, url_model_option
from schemalab.cli.replies import print_review
from schemalab.cli.report import print_findings
from schemalab.cli.server import client_for, read_request
from schemalab.client.job import Client, Job
from schemalab.conversation.composed import Composed
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request import explain
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.importers.request_file import RequestFile


@click.command("send")
@click.argument("file", metavar="REQUEST")
@server_options
@url_model_option
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=limits.SILENCE_SECONDS,
    show_default=True,
    help="Seconds of silence to wait through.",
)
@json_option
def command(
    file: str,
    base_url: str | None,
    endpoint: Endpoint | None,
    key_env: str | None,
    model: str | None,
    timeout: float,
    as_json: bool,
) -> None:
    """Send a request body or a curl command once, as it is, and judge the reply by the request's own schema."""

    def send(file: str) -> int:
        request = read_request(file, endpoint, base_url, model)
        connection = replace(client_for(base_url, key_env, request).connection, silence_seconds=timeout)
        job = Client(connection).start(request.request)
        is_live = not as_json and sys.stdout.isatty()
        _follow(job, is_live)
        written = Composed(wire.read_request(request.request), request.document, request.document)
        review = replace(Review.of_job(job), written=written)
        if review.exchange.status is None:
            raise SchemaLabError(review.exchange.failure)
        if as_json:
            say_json(_as_json(review))
        else:
            print_review(review, file, has_shown_text=is_live)
            if review.verdict.kind == "rejected":
                _print_causes(file, request, review)
        return FINE if review.verdict.valid else FAULT_FOUND

    for_each_file([file], as_json, send)


def _print_causes(file: str, request: RequestFile, review: Review) -> None:
    from schemalab.session.diagnosis import error_text

    findings = request.keyring.hide_known(explain(request, review.target, error_text(review))).findings
    print_findings(file, request.document, [each for each in findings if each.effect == "rejected"], keep_order=True)


def _as_json(review: Review) -> dict[str, Any]:
    reply, verdict = review.reply, review.verdict
    error = reply.error or (verdict.detail if verdict.kind == "interrupted" else None)
    cost = {"cost": known.dollars} if (known := review.cost()) else {}
    return {**reply.as_json(), **cost, "error": error, "status": review.exchange.status, "verdict": verdict.as_json()}


def _follow(job: Job, is_live: bool) -> None:
    """Decode while the reply arrives. Ctrl+C stops the request and keeps what came."""
    shown = 0
    ended = False
    while not ended:
        try:
            ended = job.wait(0.05)
            text = job.reply().text
        except KeyboardInterrupt:
            job.stop()
            continue
        if is_live:
            say(text[shown:], newline=ended and bool(text))
            shown = len(text)
