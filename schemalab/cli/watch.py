import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import click

from schemalab.cli.console import say, say_json
from schemalab.cli.options import json_option, provider_option
from schemalab.cli.report import one_line, tally
from schemalab.client.secrets import Keyring
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.history.precedent import changes, is_refusal, precedent_of
from schemalab.history.review import Review
from schemalab.history.store import Store, StoreError, history_file
from schemalab.session import diagnosis, hosting
from schemalab.session.access import Access
from schemalab.watch.environment import bypassing_proxies, makers, redirections, sdk_variables
from schemalab.watch.exchanges import WatchedServer
from schemalab.watch.watcher import Remark, Watcher

_CHANGES_NAMED = 5
_WIDEST = 600


@click.command("watch", context_settings={"allow_interspersed_args": False})
@click.option("--base-url", required=True, help="The server, such as http://localhost:8080/v1.")
@provider_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Where to listen. [default: any free port]")
@click.option(
    "--sdk",
    "sdks",
    type=click.Choice(makers()),
    multiple=True,
    help="Send this SDK, with its key, to the server. May be repeated.",
)
@json_option
@click.argument("program", metavar="[-- COMMAND...]", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def command(
    context: click.Context,
    base_url: str,
    provider: str | None,
    port: int,
    sdks: tuple[str, ...],
    as_json: bool,
    program: tuple[str, ...],
) -> None:
    """Relay an application's requests unchanged, judge each, and keep it in History.

    With COMMAND, run it with the base-URL variables of this server's SDKs set, and exit with its status.
    """
    if context.find_root().params.get("shared") or hosting.is_shared("127.0.0.1", {}):
        raise SchemaLabError("Watching is not offered in shared mode.")
    server, access = WatchedServer.at(base_url, provider), Access()
    access.remember_keys()
    log = _Log(_open_store(), access.keyring, as_json, err=as_json or bool(program))
    watcher = Watcher(server, log.store, log.keyring, port=port, on_remark=log.remark, on_exchange=log.exchange)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            log.line(f"Watching at {watcher.base_url}, which relays to {server.origin}{server.path}.", bold=True)
            sys.exit(_run(program, sdks, watcher, log) if program else _serve(sdks, watcher, log))
    finally:
        watcher.stop()


def _open_store() -> Store:
    try:
        return Store.open(history_file())
    except StoreError as error:
        say(f"{error}. Requests are relayed and judged, but not kept.", err=True, fg="yellow")
        return Store.in_memory()


@dataclass(frozen=True)
class _Log:
    """`err` sends what is for people to standard error, since standard output is JSON or the program's own."""

    store: Store
    keyring: Keyring
    as_json: bool
    err: bool

    def line(self, text: str, **style: object) -> None:
        text = one_line(self.keyring.hide_known(text))
        with contextlib.suppress(OSError):  # whoever was reading has gone, but the application goes on
            say(text if len(text) <= _WIDEST else f"{text[:_WIDEST]}…", err=self.err, newline=True, **style)

    def remark(self, remark: Remark) -> None:
        self.line(f"{time.strftime('%H:%M:%S')} {remark.text}", fg="red" if remark.is_trouble else None, dim=True)

    def exchange(self, review: Review) -> None:
        findings = diagnosis.explain_rejection(review).explanation.findings
        if self.as_json:
            judged = {"verdict": review.verdict.as_json(), "findings": [each.as_json() for each in findings]}
            with contextlib.suppress(OSError):
                say_json(self.keyring.hide_known({"status": review.exchange.status, **judged}))
                sys.stdout.flush()
            return
        exchange, verdict = review.exchange, review.verdict
        moment = time.strftime("%H:%M:%S", time.localtime(exchange.started))
        facts = f"{exchange.endpoint} {review.target.model}, {exchange.seconds:.2f} s, {tally(findings)}"
        colour = "red" if not verdict.valid else "yellow" if verdict.has_reservation else "green"
        self.line(f"{moment} {exchange.status or '---'} {verdict.title} ({facts})", fg=colour)
        for text in [*_causes(review, findings), *self._what_changed(review)]:
            self.line(f"  {text}")

    def _what_changed(self, review: Review) -> list[str]:
        if not (precedent := is_refusal(review) and precedent_of(self.store, review)):
            return []
        found = changes(precedent, review)
        more = [f"and {len(found) - _CHANGES_NAMED} more"] if len(found) > _CHANGES_NAMED else []
        named = "; ".join([*found[:_CHANGES_NAMED], *more]) or "nothing, the requests are identical"
        moment = time.strftime("%b %d %H:%M:%S", time.localtime(precedent.exchange.started))
        return [f"Changed since the request that was accepted on {moment}: {named}"]


def _causes(review: Review, findings: list[Finding]) -> list[str]:
    """What went wrong, the likeliest cause, and what to do."""
    verdict = review.verdict
    if verdict.valid and not verdict.causes:
        return []
    refusing = [each for each in findings if each.effect == "rejected" and is_refusal(review)]
    causes = [*refusing, *verdict.causes, *diagnosis.predictions(review).values()]
    lines = [
        verdict.fault,
        *(f"{each.call.name}: {each.verdict.fault}" for each in verdict.calls if each.verdict.fault),
    ]
    for cause in causes[:1]:
        lines.append(f"Cause ({cause.rule}){f' at {cause.pointer}' if cause.pointer else ''}: {cause.message}")
    advice = (causes and causes[0].fix) or verdict.advice
    return list(filter(None, [*lines, advice and f"Next: {advice}"]))


def _serve(sdks: tuple[str, ...], watcher: Watcher, log: _Log) -> int:
    log.line("Use that as the SDK's base URL, or set its variable. Ctrl+C stops.")
    for name, value in sdk_variables(watcher.server, watcher.origin, sdks).items():
        log.line(f"  {name}={value}", dim=True)
    while watcher.is_running:
        time.sleep(0.2)
    raise SchemaLabError("The relay has ended unexpectedly.")


def _run(program: tuple[str, ...], sdks: tuple[str, ...], watcher: Watcher, log: _Log) -> int:
    """The program's exit status, as a shell gives it."""
    variables = redirections(watcher.server, watcher.origin, os.environ, sdks)
    if not variables:
        raise SchemaLabError("The SDK's variable names another server. To send it here, key and all, give --sdk.")
    log.line(f"Set for the program: {', '.join(variables)}. To watch another SDK, give --sdk.", dim=True)
    environment = {**os.environ, **variables, **bypassing_proxies(os.environ)}
    arguments = [shutil.which(program[0]) or program[0], *program[1:]]  # on Windows, npm is npm.cmd
    try:
        child = subprocess.Popen(arguments, env=environment, stdout=sys.stderr if log.as_json else None)
    except OSError as error:
        raise SchemaLabError(f"Cannot run {program[0]}: {error.strerror}.") from None
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    signal.signal(signal.SIGINT, lambda *_: None if _has_terminal() else child.send_signal(signal.SIGINT))
    status = child.wait()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return status if status >= 0 else 128 - status


def _has_terminal() -> bool:
    """Then Ctrl+C reaches the program by itself, and a second one would cut its cleaning up short."""
    return sys.platform == "win32" or any(map(os.isatty, range(3)))
