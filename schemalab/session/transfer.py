"""Carrying a session's work out as a file or a link, and in again."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from schemalab import limits
from schemalab.client.secrets import Keyring
from schemalab.history.store import Store, StoreError
from schemalab.schema import worktime
from schemalab.session import comparison_note, draft_upgrades, stepper, workspace_file
from schemalab.session.drafts import ImportDraft, LessonWork, PageDraft, Snapshot, Workspace
from schemalab.session.runs import recorder_for
from schemalab.session.saving import fields
from schemalab.session.session import Session
from schemalab.session.visitor import Visitor
from schemalab.session.workspace_file import Answer, Contents, TooLarge
from schemalab.text import folding

Packed = TypeVar("Packed")

_SHARE_FOR_FILES = 0.7


def as_file(session: Session) -> bytes:
    return _fullest_file(session)[0]


def left_out_of_file(session: Session) -> str:
    """What a download has to do without, so that it can be opened again. This takes as long as making it."""
    return _fullest_file(session)[1]


def file_basis(session: Session) -> object:
    """Changes with whatever can make a download too large: runs and files."""
    store, workspace = session.store, session.workspace
    return store.revision(), store.files.size_in_drafts(), _runs_on_screen(workspace), workspace.compare.opened


def _fullest_file(session: Session) -> tuple[bytes, str]:
    store, workspace = session.store, _carried(session)
    files_fit = store.files.size_in_drafts() <= limits.WORKSPACE_BYTES * _SHARE_FOR_FILES
    lacks = [] if files_fit else ["the attached files"]

    def pack(contents: Contents, keyring: Keyring) -> bytes:
        files = store.files.get if files_fit else folding.no_files
        return workspace_file.to_file(contents._replace(files=files), keyring)

    try:
        if note := store.note(comparison_note.name_for(session.workspace.compare)):
            run_ids = _runs_on_screen(workspace) + comparison_note.run_ids(note)
            contents = Contents(workspace, tuple(_answers(store, run_ids)), msgspec.json.decode(note))
            return pack(contents, session.visitor.keyring), "".join(lacks)
    except (StoreError, msgspec.DecodeError, TooLarge):
        lacks.append("the comparison")
    data, left_out = _fullest(session, workspace, pack)
    return data, " and ".join(filter(None, [*lacks, left_out]))


def as_link(session: Session) -> tuple[str, str]:
    """The value of the `w` query parameter, and what had to be left out of it. No comparison would fit."""
    token, left_out = _fullest(session, _carried(session), workspace_file.to_link)
    has_comparison = session.store.note(comparison_note.name_for(session.workspace.compare))
    has_files = Contents(session.workspace).marks
    lacks = ["the attached files" if has_files else "", left_out or ("the comparison" if has_comparison else "")]
    return token, ", and ".join(filter(None, lacks))


def open_contents(session: Session, contents: Contents) -> str:
    """Returns what had to be changed to fit this app, if anything. It takes away no tick."""
    files = contents.held_files()
    session.store.files.hold(files)
    changed = _open(session, contents)
    if not session.visitor.trouble:  # each is in the store by now, or has no user
        session.store.files.release(files)
    return changed


def _open(session: Session, contents: Contents) -> str:
    visitor = session.visitor
    left_out = _record(visitor, contents.answers)
    opened, own = workspace_file.copy_of(contents.workspace), session.workspace
    opened.compare.opened = ""
    if contents.comparison:
        note = visitor.keyring.hide(msgspec.json.encode(contents.comparison))
        opened.compare.opened = comparison_note.digest_of(note)
        visitor.keep_note(comparison_note.name_for(opened.compare), note)
    with session.replacing("open a workspace"):
        lessons = dict(own.lessons)
        for name, work in opened.lessons.items():
            mine = lessons.get(name, LessonWork())
            lessons[name] = replace(work if work.draft else mine, done=work.done | mine.done)
        fields.overwrite(own, replace(opened, lessons=lessons, last_lesson=own.last_lesson, importing=own.importing))
        return f"{session.hold_to_offer()} {left_out}".strip()


@worktime.limited()
def _record(visitor: Visitor, answers: tuple[Answer, ...]) -> str:
    """Each is judged on its way into History. Returns what was left out, if anything."""
    try:
        for answer in answers:
            worktime.check()
            visitor.record(recorder_for(visitor.store, "workspace", answer.drafts, visitor.keyring), answer.exchange)
    except worktime.TooCostlyError:
        return "Some of its answers were left out, since judging them all takes too long here."
    return ""


def _carried(session: Session) -> Workspace:
    """A copy, less the drafts of lessons that are as they were given."""
    with session.visitor.lock:
        workspace = workspace_file.copy_of(session.workspace)
    workspace.compare.opened, workspace.importing = "", ImportDraft()
    workspace.lessons = _ticks(workspace) | {name: work for name, work in workspace.lessons.items() if work.is_edited}
    return workspace


def _ticks(workspace: Workspace) -> dict[str, LessonWork]:
    return {name: LessonWork(done=work.done) for name, work in workspace.lessons.items() if work.done}


def _fullest(session: Session, workspace: Workspace, pack: Callable[[Contents, Keyring], Packed]) -> tuple[Packed, str]:
    with contextlib.suppress(TooLarge):
        answers = tuple(_answers(session.store, _runs_on_screen(workspace)))
        return pack(Contents(workspace, answers), session.visitor.keyring), ""
    for draft in _page_drafts(workspace):
        stepper.drop_lone_answer(draft)
    with contextlib.suppress(TooLarge):
        return pack(Contents(workspace), session.visitor.keyring), "the answers"
    bare = Contents(replace(workspace, lessons=_ticks(workspace)))
    return pack(bare, session.visitor.keyring), "the answers and the lessons' drafts"


def _runs_on_screen(workspace: Workspace) -> list[str]:
    """The exchanges that some page shows: each draft's last one, and every round of every branch."""
    run_ids: list[str] = []
    for draft in _page_drafts(workspace):
        run_ids += [*(turn.exchange_id for turns in draft.conversation.branches for turn in turns), draft.last_run]
    return run_ids


def _page_drafts(workspace: Workspace) -> list[PageDraft]:
    drafts = (workspace.output, workspace.tools, *(work.draft for work in workspace.lessons.values()))
    return [draft for draft in drafts if isinstance(draft, PageDraft)]


def _answers(store: Store, run_ids: list[str]) -> Iterator[Answer]:
    for run_id in filter(None, dict.fromkeys(run_ids)):
        try:
            if recorded := store.get(run_id):
                drafts = draft_upgrades.decode(recorded.snapshot, Snapshot) if recorded.snapshot else None
                yield Answer(recorded.exchange, drafts)
        except (StoreError, msgspec.DecodeError):  # a damaged run must not keep the drafts from being carried out
            continue
