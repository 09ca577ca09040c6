"""Between the Compare page and files: importing cases, and opening and downloading a suite.

Everything comes as an upload. Nothing here reads the disk or imports code.
"""

import contextlib
from collections.abc import Mapping, Sequence
from itertools import product

from msgspec.structs import replace

from schemalab import providers
from schemalab.client.connection import SANDBOX
from schemalab.client.secrets import MASK
from schemalab.compare import case_drafts, drafting
from schemalab.compare.case_table import is_case_table
from schemalab.compare.cases import Case
from schemalab.compare.plan import USUAL_MODES
from schemalab.compare.suite import Model, Suite, Uploads, read_suite, write_suite
from schemalab.compare.suite.case_list import CaseReader
from schemalab.conversation.task import Settings, Task
from schemalab.errors import SchemaLabError
from schemalab.session.attaching import check_room
from schemalab.session.drafts import CUSTOM, CompareDraft, OutputDraft, SchemaDraft, ServerDraft, ToolsDraft
from schemalab.session.opening import PAGE_TITLES, Page
from schemalab.session.saving import fields
from schemalab.session.session import Session
from schemalab.text.document import DocumentError, decode_text
from schemalab.text.plural import count

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json")
_SPREADSHEET_ENDINGS = (".xlsx", ".xls", ".ods", ".numbers")
_LINES_NAMED = 10


def take_files(session: Session, files: Mapping[str, bytes]) -> list[str]:
    """One is a suite or a table, and the others are what it names. Returns sentences on what was done."""
    suites = [name for name in files if name.lower().endswith((".yaml", ".yml"))]
    suites = [name for name in suites if b"cases:" in files[name]] or suites  # its schema may be YAML too
    found = suites or [name for name in files if name.lower().endswith(_TABLE_ENDINGS)]
    if not found and any(name.lower().endswith(_SPREADSHEET_ENDINGS) for name in files):
        raise SchemaLabError(
            "A workbook cannot be read. Save its sheet as CSV UTF-8, or copy its cells and paste them."
        )
    if len(found) != 1:
        listed = f"That is several: {', '.join(found)}." if found else "None of these is one."
        raise SchemaLabError(f"Choose one suite (.yaml) or one table (.csv, .jsonl), with the files it names. {listed}")
    try:
        text = decode_text(files[found[0]])
        return open_suite(session, read_suite(text, Uploads(files))) if suites else import_table(session, text, files)
    except DocumentError as error:
        raise SchemaLabError(f"{found[0]}, {str(error).removesuffix('.')}. Nothing was changed.") from None


def take_pasted(session: Session) -> list[str]:
    """A table, or else a prompt on each line."""
    text = session.workspace.compare.pasted
    try:
        if is_case_table(text) or "\t" in text or not text.strip():
            said = import_table(session, text, {})
        else:
            said = [_add(session, [Case(line.strip()) for line in text.split("\n") if line.strip()])]
    except DocumentError as error:
        raise SchemaLabError(f"The pasted text, {str(error).removesuffix('.')}. Nothing was changed.") from None
    session.workspace.compare.pasted = ""
    return said


def import_table(session: Session, text: str, files: Mapping[str, bytes]) -> list[str]:
    """What does not fit the schema is taken too, and flagged in its row."""

    def read(page: Page) -> tuple[list[Case], list[str]]:
        reader = CaseReader(drafting.readable_task(session, page) or Task(()), Uploads(files))
        return [case for _, case in reader.rows(text)], reader.notes

    cases, notes = read(page := session.workspace.compare.page)
    if page == "output" and any(case.calls is not None for case in cases):
        cases, notes = read(page := "tools")
    return [_add(session, cases, page), *notes]


def _add(session: Session, cases: list[Case], page: Page | None = None) -> str:
    draft = session.workspace.compare
    _check_room(session, cases)
    with session.replacing("import cases"):
        draft.page = page or draft.page
        merged = case_drafts.merge(draft.table, cases, overwrite=True)
    same = len(cases) - merged.added - merged.updated
    counts = {"added": merged.added, "updated": merged.updated, "already in the table": same}
    said = ", ".join(f"{number} {what}" for what, number in counts.items() if number)
    return f"Read {count(len(cases), 'case')}: {said}."


def open_suite(session: Session, suite: Suite) -> list[str]:
    """It replaces the cases, the page that they borrow from, and the sampling settings. The connection stays."""
    first = suite.cases[0]
    schema = SchemaDraft("json_schema", suite.schema_name, suite.strict, suite.schema.text) if suite.schema else None
    borrowed = OutputDraft(suite.system, first.prompt, schema or SchemaDraft(), attachments=first.attachments)
    opened = CompareDraft(page="tools" if suite.tools else "output", modes=list(suite.modes), repeats=suite.repeats)
    _check_room(session, suite.cases)
    case_drafts.merge(opened.table, suite.cases, overwrite=True)
    notes = _choose_models(session, suite, opened)
    with session.replacing("open a suite"):
        workspace = session.workspace
        untouched = ("cases" if suite.tools else "tool_cases", "pasted", "opened")
        kept = {name: getattr(workspace.compare, name) for name in untouched}
        fields.overwrite(workspace.compare, replace(opened, threshold=suite.threshold, **kept))
        drafting.take_settings(session, suite.settings, Settings.__struct_fields__)
        if suite.tools:
            tools = ToolsDraft(suite.system, first.prompt, borrowed.schema, text=suite.tools.text)
            fields.overwrite(workspace.tools, replace(tools, choice=suite.tool_choice, attachments=first.attachments))
        else:
            fields.overwrite(workspace.output, borrowed)
    what = f"{'tools' if suite.tools else 'schema'} and system prompt are on the {PAGE_TITLES[opened.page]} page"
    return [f"Opened the suite. Its {what}, and its settings in the sidebar. Nothing was sent.", *notes, *suite.notes]


def _check_room(session: Session, cases: Sequence[Case]) -> None:
    check_room(session, list({attachment for case in cases for attachment in case.attachments}))


def _choose_models(session: Session, suite: Suite, draft: CompareDraft) -> list[str]:
    """A provider stands for its preset at the preset's own address. A model without one goes to the sidebar's."""
    server, presets = session.workspace.server, session.access.presets()
    offered = [model for model in suite.models if model.provider in ("", *presets)]
    other_rules: dict[str, None] = {}
    for model in offered:
        place = ServerDraft(model.provider) if model.provider else server
        name = model.model or session.catalogue.model(place)
        choice = (model.provider, "", "", name) if model.provider else drafting.choice_of(session, name)
        if model.rules and model.rules != session.access.facts(server).name:
            if server.preset == CUSTOM and server.rules == providers.GENERIC:
                choice = (*choice[:2], model.rules, name)
            else:
                other_rules[providers.load(model.rules).label] = None
        endpoint = model.endpoint or session.access.facts(place).usual_endpoint(name)
        draft.candidates = list(dict.fromkeys([*draft.candidates, choice]))
        draft.endpoints = list(dict.fromkeys([*draft.endpoints, endpoint]))
    lacking = ", ".join(dict.fromkeys(model.provider for model in suite.models if model not in offered))
    notes = [f"Its models on {lacking} are left out, since that is not offered here."] if lacking else []
    notes += (f"It was made for {label}'s rules, and here it follows the sidebar's." for label in other_rules)
    is_wider = len(draft.candidates) * len(draft.endpoints) > len(offered)
    return notes + ["Here, each of its models is tried on each of its endpoints."] * is_wider


def suite_of(session: Session) -> Suite:
    draft, composed = session.workspace.compare, drafting.composed_of(session)
    task = composed.task
    for case_id, fault in case_drafts.faults_in(draft.table, task).items():  # its file could not be opened again
        raise SchemaLabError(f"Mend case {case_drafts.number_of(draft.table, case_id)} first. {fault.cause}")
    return Suite(
        drafting.cases_of(session, task),
        composed.schema,
        task.output.name,
        task.output.strict,
        composed.tools,
        task.tool_choice,
        getattr(session.workspace, draft.page).system,
        task.settings,
        _models(session),
        draft.modes or USUAL_MODES,
        draft.repeats,
        draft.threshold,
    )


def suite_text(session: Session, suite: Suite) -> str:
    return write_suite(suite, session.visitor.keyring, session.store.files.get)


def lost_in_suite(session: Session, suite: Suite) -> list[str]:
    """Sentences on what the page sends and a suite cannot hold."""
    page = session.workspace.compare.page
    unreasoning = ", ".join(_cannot_reason(session)) if suite.settings.reasoning not in (None, "default") else ""
    found = {
        "A suite holds no address, so add --base-url, and --key-env if the server needs a key.": any(
            not model.provider for model in suite.models
        ),
        f"It sends the reasoning setting to {unreasoning} too, which its server says cannot reason.": unreasoning,
        "It leaves out the imported turns that come before each prompt here.": drafting.earlier_turns(session, page),
        "It leaves out any field of the imported request that the pages do not show.": getattr(
            session.workspace, page
        ).imported,
    }
    return [sentence for sentence, applies in found.items() if applies]


def masked_in(text: str) -> list[str]:
    """A sentence on where a suite's text has a mask in place of a credential."""
    lines = [str(number) for number, line in enumerate(text.split("\n"), 1) if MASK in line]
    if not lines:
        return []
    listed = ", ".join(lines[:_LINES_NAMED]) + " and more" * (len(lines) > _LINES_NAMED)
    places = f"line{'s' * (len(lines) > 1)} {listed}"
    said = f"Keys and the signatures of URLs are not saved, and {MASK} stands on {places}."
    with contextlib.suppress(DocumentError):  # a mask may have broken more, which running it will name
        if masked := read_suite(text).masked:
            said += f" The suite will not run until line {masked[0].line} is mended. {masked[0].cause}"
    return [said]


def _models(session: Session) -> list[Model]:
    """Only a preset at its own address can be named. Any other server leaves its rules."""
    named = (SANDBOX, *(() if session.access.host else providers.names()))
    models = []
    for choice, endpoint in product(drafting.chosen(session), drafting.endpoints_of(session)):
        preset, base_url, _, model = choice
        if preset in named and not base_url:
            models.append(Model(preset, model, endpoint))
        else:
            models.append(Model("", model, endpoint, session.access.facts(drafting.server_of(session, choice)).name))
    return models


def _cannot_reason(session: Session) -> list[str]:
    """By their server's model list, which a suite's run does not fetch."""
    targets = (session.catalogue.target(drafting.server_of(session, choice)) for choice in drafting.chosen(session))
    return [target.model for target in targets if target.reported.reasoning is False]
