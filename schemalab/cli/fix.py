"""`schemalab fix`: a schema or a tool list, rewritten so that one target or several take it."""

import difflib
from dataclasses import replace
from typing import Any

import click

from schemalab.cli.console import for_each_file, say, say_json
from schemalab.cli.folders import with_folders_opened
from schemalab.cli.options import helper_option, json_option, role_options, targets_from, targets_options
from schemalab.cli.report import (
    by_target,
    findings_as_json,
    one_line,
    print_findings,
    print_json,
    print_route,
    status_of,
    tally,
)
from schemalab.cli.routes import Options, Route
from schemalab.cli.schemas import models_of, read_named
from schemalab.doctor.advice import is_advisable
from schemalab.doctor.advice.following import Followed, follow
from schemalab.doctor.finding import Role
from schemalab.doctor.fix.collisions import collisions
from schemalab.doctor.fix.portable import Portable, fix_for_all
from schemalab.importers.sources.uses import Use
from schemalab.text.document import Document, Source


@click.command("fix")
@click.argument("files", metavar="SCHEMA...", nargs=-1, required=True)
@targets_options
@role_options
@helper_option
@json_option
def command(
    files: tuple[str, ...],
    providers: tuple[str, ...],
    models: tuple[str, ...],
    endpoints: tuple[str, ...],
    role: Role | None,
    strict: bool | None,
    helper: bool | None,
    as_json: bool,
) -> None:
    """Rewrite schemas or tool lists so that every provider named takes them. No file is changed.

    The result goes to standard output; the fixes and the findings that remain go to standard error.
    For a Pydantic or Zod model, the changes to make in its code instead go there too.
    Exit status 1 means that something would still be rejected. `-` is standard input, and a folder is searched.
    """
    targets, options = targets_from(providers, models, endpoints), Options(role, strict, helper)

    def fix_file(file: str) -> int:
        root = read_named(file, helper=helper is not False)
        route = replace(Route.of(*_one_of(file, root, models_of(file, root)), options, targets), is_rewritten=False)
        document, role, strict = route.document, route.role, route.strict
        fixed = fix_for_all(document, targets, role=role, strict=strict)
        colliding = collisions(document, fixed.findings, role=role, strict=strict)
        native = [each if endpoints else route.native(each) for each in targets]
        followed = follow(document, native, role=role, strict=strict) if is_advisable(document) else None
        if as_json:
            fixes = [each.as_json() | _place_in(document, each.pointer) for each in fixed.fixes]
            say_json(
                {"file": file, "schema": fixed.value, "fixes": fixes, "findings": findings_as_json(fixed.findings)}
                | ({"collisions": [each.as_json() for each in colliding]} if len(targets) > 1 else {})
                | by_target({each: route.as_json(each) for each in native})
                | ({"advice": [each.as_json() for each in followed.fixes], "source": followed.text} if followed else {})
            )
            return status_of(fixed.findings)
        _print_fixed(file, document, fixed)
        for each in colliding:
            say(one_line(f"{file}: {each.message}"), err=True, fg="red", bold=True)
        if followed:
            say(one_line(f"{file}: send that schema as it is, or keep your model:"), err=True, bold=True)
            for target in native:
                print_route(file, route.sentence(target), err=True)
            _print_followed(file, document, followed)
        return status_of(fixed.findings)

    for_each_file(with_folders_opened(files), as_json, fix_file)


def _one_of(file: str, root: Document, models: list[tuple[Document, Use]]) -> tuple[Document, Use]:
    """The result is one schema: that of the root, if it is among the models that `check` judges."""
    named = {each.root: each for each, _ in models if isinstance(each, Source)}
    if not isinstance(root, Source):
        return models[0]
    chosen = root if root.root in named else next(iter(named.values()))
    if others := [name for name in named if name != chosen.root]:
        say(one_line(f"{file}: fixing {chosen.root} only; write {file}:NAME for {', '.join(others)}"), err=True)
    uses = [use for each, use in models if isinstance(each, Source) and each.root == chosen.root]
    return chosen, max(uses, key=lambda use: use.role == "output" if use.strict is None else use.strict)


def _place_in(document: Document, place: str) -> dict[str, Any]:
    origin = document.origin(place) if isinstance(document, Source) else None
    return {"line": document.line(place), "field": origin.field} if origin else {}


def _print_fixed(file: str, document: Document, fixed: Portable) -> None:
    print_json(fixed.value)
    fixes = fixed.fixes
    for each in fixes:
        origin = document.origin(each.pointer) if isinstance(document, Source) else None
        where = f"{(origin and origin.file) or _name_of(file, document)}:{document.line(each.pointer)}"
        say(one_line(f"{where}: {each.meaning}: {each.summary} [{each.rule}]"), err=True)
    say(one_line(f"{file}: {len(fixes)} fix{'es' * (len(fixes) != 1)}"), err=True, bold=True)
    name, lines = (file, document) if isinstance(document, Source) else (f"{file} (fixed)", Document.of(fixed.value))
    for target, findings in fixed.findings.items():
        print_findings(name, lines, findings, err=True, summary=f"{file}: left for {target}: {tally(findings)}")


def _print_followed(file: str, source: Document, followed: Followed) -> None:
    for each in followed.fixes:
        say(one_line(f"{each.field}: {each.meaning}: {each.summary} [{each.rule}]"), err=True)
    name = _name_of(file, source)
    for line in difflib.unified_diff(source.text.splitlines(), followed.text.splitlines(), name, name, lineterm=""):
        say(line, err=True, fg={"+": "green", "-": "red"}.get(line[:1]))
    for target, findings in followed.findings.items():
        after = "after these changes" if followed.fixes else "with no change to make"
        say(one_line(f"{file}: the model, {after}, for {target}: {tally(findings)}"), err=True, bold=True)


def _name_of(file: str, document: Document) -> str:
    return (document.file if isinstance(document, Source) else "") or file
