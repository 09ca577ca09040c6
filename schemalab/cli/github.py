"""`--format github`: workflow commands, which GitHub Actions shows on the lines of a pull request."""

import os
from pathlib import Path

from schemalab.cli.console import say
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.text.document import DocumentError

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotate_finding(name: str, file: str, finding: Finding, target: str, *, fails: bool, witness: str = "") -> None:
    """`name` is what was checked, and `file` holds its lines. A server's tools, for one, are in no file."""
    level = "error" if fails else "notice" if finding.effect == "note" else "warning"
    # The job's log shows the message alone, so it names the place too.
    file = _in_repository(finding.file or file)
    where = f"{file}:{finding.line}" if file else name
    lines = [
        f"{where}: {finding.effect}: {finding.message} [{finding.rule}]",
        *(f"{label}: {text}" for label, text in _details(finding, witness) if text),
    ]
    _annotate(level, file, finding.line, f"{finding.effect} by {target}", "\n".join(lines))


def annotate_error(name: str, file: str, error: SchemaLabError) -> None:
    line = error.line if isinstance(error, DocumentError) else 0
    _annotate("error", _in_repository(file), line, "could not be checked", f"{name}: {error}")


def _details(finding: Finding, witness: str) -> list[tuple[str, str]]:
    place = ("field", finding.field) if finding.field else ("at", finding.pointer)
    return [place, ("witness", witness), ("fix", finding.fix), ("write", finding.lines), ("evidence", finding.evidence)]


def _annotate(level: str, file: str, line: int, title: str, message: str) -> None:
    properties = ({"file": file, "line": str(line or 1)} if file else {}) | {"title": title}
    listed = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
    say(f"::{level} {listed}::{message.translate(_IN_MESSAGE)}")


def _in_repository(file: str) -> str:
    """GitHub takes a path from the top of the checkout, wherever the step runs. What is no file has none."""
    path, top = Path(os.path.abspath(file)), os.environ.get("GITHUB_WORKSPACE") or Path.cwd()
    if not os.path.isfile(file) or path.is_relative_to("/dev"):
        return ""
    return path.relative_to(top).as_posix() if path.is_relative_to(top) else file
