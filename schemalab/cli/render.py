"""`schemalab render`: the text that a server's chat template makes of a request."""

import click

from schemalab import wire
from schemalab.cli.console import FINE, for_each_file, say, say_json
from schemalab.cli.options import json_option, server_options
from schemalab.cli.report import print_findings
from schemalab.cli.server import client_for, read_request
from schemalab.client.batch import Batch
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.render import MOST_REQUESTS, carried_by, render_prompt


@click.command("render")
@click.argument("file", metavar="REQUEST")
@server_options
@json_option
def command(file: str, base_url: str | None, endpoint: Endpoint | None, key_env: str | None, as_json: bool) -> None:
    """Print the prompt as the model sees it, rendered by the server without running the model.

    What the tools lost on the way goes to standard error. Exit status 2 means that the server cannot render it.
    """

    def render(file: str) -> int:
        request = read_request(file, endpoint, base_url)
        try:
            prompt = render_prompt(client_for(base_url, key_env, request), request.request, Batch(MOST_REQUESTS))
        except SchemaLabError as error:
            raise SchemaLabError(request.keyring.hide_known(str(error))) from None
        carried = carried_by(prompt, wire.read_request(request.request), request.document.line)
        prompt, losses = request.keyring.hide_known((prompt, carried.losses))
        if as_json:
            say_json({"prompt": prompt, "findings": [finding.as_json() for finding in losses]})
        else:
            say(prompt, newline=not prompt.endswith("\n"))
            print_findings(file, request.document, losses, err=True, summary=carried.summary)
        return FINE

    for_each_file([file], as_json, render)
