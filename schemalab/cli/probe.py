"""`schemalab probe`: what a server really enforces."""

import sys

import click

from schemalab import probe, providers, wire
from schemalab.cli.console import COULD_NOT_TRY, say, say_json
from schemalab.cli.options import json_option, server_options
from schemalab.cli.server import client_for, watch
from schemalab.client.batch import Batch
from schemalab.client.connection import provider_at
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile

_COLOURS = {"enforced": "green", "ignored": "yellow", "rejected": "red", "inconclusive": None}


@click.command("probe", epilog=f"Features: {', '.join(probe.FEATURES)}.")
@server_options
@click.option("--model", required=True, metavar="ID", help="The model to measure.")
@click.option("--only", multiple=True, metavar="FEATURE", help="Measure only this feature. May be repeated.")
@json_option
def command(
    base_url: str | None,
    endpoint: Endpoint | None,
    key_env: str | None,
    model: str,
    only: tuple[str, ...],
    as_json: bool,
) -> None:
    """Measure what a model enforces, with small requests whose prompt pulls against each constraint.

    Without --endpoint, a known provider is measured on all its endpoints, and any other server on chat, responses
    and messages. Ctrl+C stops and keeps what has finished.
    """
    try:
        client = client_for(base_url, key_env, RequestFile.of(wire.Request(providers.ENDPOINTS[0], {"model": model})))
        offered = providers.load(provider_at(client.connection.base_url) or providers.DEFAULT).endpoints
        features = [feature.strip() for given in only for feature in given.split(",")]
        plan = probe.plan([endpoint] if endpoint else offered, features)
        batch = Batch(plan.budget)
        if estimate := probe.probe_estimate(client.connection, model, plan):
            say(estimate, err=True, dim=True)
        results = watch(client, batch, lambda: probe.run_probe(client, model, plan, batch))
        if as_json:
            for each in results:
                fields = {name: getattr(each.measurement, name) for name in ("feature", "endpoint", "result")}
                say_json(fields | {"reason": each.reason})
        else:
            _print_results(results, client.connection.provider, model)
            say(f"{len(results)} of {len(plan.cells)} measured. Requests sent: {batch.sent}.", bold=True)
        if failures := probe.failures(results):
            say(failures, err=True, fg="red")
        if len(results) < len(plan.cells):
            raise SchemaLabError(batch.halt_reason)
        if failures and all(each.failure for each in results if each.exchanges):
            sys.exit(COULD_NOT_TRY)
    except SchemaLabError as error:
        if not as_json:
            raise
        say_json({"error": str(error)})
        sys.exit(COULD_NOT_TRY)


def _print_results(results: list[probe.Probed], provider: str, model: str) -> None:
    rows = probe.grid(provider, model, providers.Capabilities(), [each.measurement for each in results])
    against: dict[tuple[str, str], str] = {(row.feature, row.endpoint): row.documented for row in rows if row.disagrees}
    width = max((len(each.measurement.feature) for each in results), default=0)
    for each in results:
        found = each.measurement
        say(f"{found.endpoint:<9}  {found.feature:<{width}}  ", newline=False)
        say(f"{found.result:<12}  ", newline=False, bold=True, fg=_COLOURS[found.result])
        documented = against.get((found.feature, found.endpoint))
        say(f"(documented as {documented}) {each.reason}" if documented else each.reason)
