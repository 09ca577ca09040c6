import sys
from dataclasses import replace

import click

from schemalab import limits, wire
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, say, say_json
from schemalab.cli.options import json_option, server_options, url_model_option
from schemalab.cli.replies import print_reply, print_verdict
from schemalab.cli.server import client_for, read_request
from schemalab.client.job import Client, Job
from schemalab.conversation.composed import Composed
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review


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
        exchange, reply = job.exchange(), job.reply()
        if exchange.status is None:
            raise SchemaLabError(exchange.failure)
        task = wire.read_request(request.request)
        verdict = Review(exchange, reply, None, Composed(task, request.document, request.document)).verdict
        if as_json:
            error = reply.error or (verdict.detail if verdict.kind == "interrupted" else None)
            say_json({**reply.as_json(), "error": error, "status": exchange.status, "verdict": verdict.as_json()})
        else:
            print_reply(reply, with_text=not is_live)
            if exchange.simulated:
                say("This answer is simulated.", err=True, dim=True)
            print_verdict(verdict, file)
        return FINE if verdict.valid else FAULT_FOUND

    for_each_file([file], as_json, send)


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
