"""`schemalab test`: runs a suite, as a gate."""

import contextlib
import sys
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import click
from msgspec import structs

from schemalab import limits, providers
from schemalab.cli.console import COULD_NOT_TRY, FAULT_FOUND, FINE, for_each_file, read_text, say, say_json
from schemalab.cli.options import json_option, provider_option_with, server_options
from schemalab.cli.server import client_for
from schemalab.cli.suite_report import print_results
from schemalab.client.connection import SANDBOX, Connection
from schemalab.client.secrets import Keyring
from schemalab.compare.changes import Mark
from schemalab.compare.gate import Gate
from schemalab.compare.junit import junit_xml
from schemalab.compare.plan import Plan
from schemalab.compare.records import read_marks, record_of
from schemalab.compare.results import Results, Trial
from schemalab.compare.run import Comparison
from schemalab.compare.suite import Model
from schemalab.compare.suite.reading import read_threshold
from schemalab.compare.suite.servers import candidates_for
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.notebook import live
from schemalab.notebook.suite_file import open_suite

_STATUS = {"passed": FINE, "failed": FAULT_FOUND, "undecided": COULD_NOT_TRY}
_PROGRESS_LINES = 10  # in a log, where a line cannot be redrawn


@click.command("test")
@click.argument("file", metavar="SUITE")
@server_options
@provider_option_with("Whose rules apply at --base-url. [default: the suite's, or the one at that address]")
@click.option("--model", "models", multiple=True, metavar="ID", help="In place of the suite's. May be repeated.")
@click.option("--threshold", metavar="SHARE", help="That must pass, such as 0.9 or 90%. [default: the suite's, or all]")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write a JUnit report to this file.")
@click.option("--since", metavar="FILE", help="An earlier run's --json output: say what got better or worse.")
@click.option("--concurrency", type=click.IntRange(1, 64), default=limits.BATCH_CONCURRENCY, show_default=True)
@json_option
def command(
    file: str,
    base_url: str | None,
    endpoint: Endpoint | None,
    key_env: str | None,
    provider: str | None,
    models: tuple[str, ...],
    threshold: str | None,
    junit: Path | None,
    since: str | None,
    concurrency: int,
    as_json: bool,
) -> None:
    """Send a suite's cases, and hold each answer to its schema and to what the case expects.

    Exit status: 0 passed, 1 below the threshold, 2 could not try or some requests got no answer that could be
    checked. Ctrl+C stops and keeps what has finished.
    """
    if provider and not base_url:
        raise click.UsageError("--provider says whose rules apply at --base-url, so give that too.")

    def test(file: str) -> int:
        keyring, stdout = Keyring(), sys.stdout

        def report(trial: Trial) -> None:
            if as_json:
                say_json(keyring.hide_known(record_of(trial)), stdout)

        with contextlib.redirect_stdout(sys.stderr):  # the owner's validators may print
            suite = open_suite(read_text(file, limits.REQUEST_BYTES), Path(file).parent)
            needed = suite.threshold if threshold is None else read_threshold(threshold)
            chosen = _chosen(suite.models, models, endpoint)
            plan = suite.plan(candidates_for(chosen, _server(base_url, key_env, chosen), keyring, provider))
            earlier = _earlier(since) if since else []
            _write(junit, b"")  # no request is spent on a report that cannot be kept, and none is left from before
            _announce(plan, suite.notes)
            gate = Gate(_run(plan, concurrency, earlier, report), needed)
            status = _STATUS[gate.state]
        print_results(gate, keyring, in_full=not as_json, has_earlier=bool(since))
        _write(junit, junit_xml(gate.results, Path(file).stem, keyring))
        return status

    for_each_file([file], as_json, test)


def _chosen(listed: Sequence[Model], ids: Sequence[str], endpoint: Endpoint | None) -> list[Model]:
    return [
        structs.replace(each, model=model, endpoint=endpoint or each.endpoint)
        for each in listed or [Model()]
        for model in ids or [each.model]
    ]


def _server(base_url: str | None, key_env: str | None, models: Sequence[Model]) -> Connection | None:
    if base_url:
        return client_for(base_url, key_env).connection
    variables = {each.provider not in ("", SANDBOX) and providers.load(each.provider).key_env for each in models}
    if key_env and variables != {key_env}:
        raise SchemaLabError("A suite does not choose where a key goes. To use --key-env, give --base-url too.")
    return None


def _earlier(file: str) -> list[Mark]:
    try:
        return read_marks(read_text(file, limits.REPLY_BYTES))
    except SchemaLabError as error:
        raise SchemaLabError(f"--since {file}: {error}") from None


def _write(file: Path | None, report: bytes) -> None:
    if file is None:
        return
    try:
        if file.is_file() and file.read_bytes().lstrip()[:1] not in b"<":
            raise SchemaLabError(f"--junit {file} exists and is no XML, so it is not overwritten.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(report)
    except OSError as error:
        raise SchemaLabError(f"--junit {file} cannot be written: {error.strerror}") from None


def _announce(plan: Plan, notes: Sequence[str]) -> None:
    say(plan.announcement(), err=True)
    for note in (*notes, *plan.warnings()):
        say(note, err=True, fg="yellow")


def _run(plan: Plan, concurrency: int, earlier: list[Mark], report: Callable[[Trial], None]) -> Results:
    """Trials are reported as it goes, but in the plan's order, so that two runs print alike."""
    comparison, is_terminal, shown = Comparison(plan, concurrency, earlier=earlier), sys.stderr.isatty(), 0
    unreported = deque(plan.slots())

    def report_ready() -> None:
        has_ended = comparison.done
        finished = {trial.slot: trial for trial in comparison.results.finished}
        while unreported and (has_ended or unreported[0] in finished):
            if trial := finished.get(unreported.popleft()):
                report(trial)

    def view() -> str:
        return f"{len(comparison.results.finished)} of {plan.requests} finished"

    def paint(progress: str) -> None:
        nonlocal shown
        step = _PROGRESS_LINES * len(comparison.results.finished) // plan.requests
        if is_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)
        report_ready()
        if is_terminal:
            click.echo(progress, err=True, nl=False)
        elif step > shown:
            say(progress, err=True)
        shown = step

    with contextlib.suppress(KeyboardInterrupt):
        live.follow(comparison, view, paint)
    paint("" if is_terminal else view())
    return comparison.results
