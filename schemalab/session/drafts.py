"""The drafts. Editors are kept as text, so that nothing typed is altered and a half-typed schema survives.

These fields and their defaults are a stored format: see docs/formats.md before changing them.
"""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta, Struct, field, json

from schemalab import limits
from schemalab.client.connection import SANDBOX
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.effort import ReasoningSetting
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.request import Request
from schemalab.conversation.task import Mode, ToolChoice
from schemalab.conversation.turns import Conversation, Result
from schemalab.session.basis import Basis

CUSTOM = "custom"
OWN_TEXT = -1  # of a turn, as opposed to a call or a result in it


class ServerDraft(Struct):
    """The sidebar, less keys and extra headers, which are never saved."""

    preset: str = SANDBOX  # or a provider's name, CUSTOM, or the name of a host's connection
    base_url: str = ""  # where it is not the preset's own
    rules: str = "generic"  # the provider whose rules apply to a custom URL
    model: str = ""  # as the user chose it
    endpoint: Endpoint = "chat"
    stream: bool = True
    temperature: Annotated[int, Meta(ge=-(10**9), le=10**9)] | Annotated[float, Meta(ge=-1e9, le=1e9)] | None = None
    max_tokens: Annotated[int, Meta(ge=0, lt=2**53)] | None = None
    extra: str = ""
    silence_seconds: Annotated[float, Meta(ge=1, le=86_400)] = limits.SILENCE_SECONDS
    detected_model: str = ""  # taken from this server's list, for as long as none is chosen
    reasoning: ReasoningSetting = None


class FixStep(Struct, frozen=True):
    """One applied fix: enough to undo it, and to map an answer back to the shape before it."""

    before: str
    after: str
    provider: str
    model: str
    endpoint: Endpoint
    strict: bool | None = None
    only: tuple[str, str] | None = None  # a finding's rule and pointer
    others: tuple[tuple[str, str, Endpoint], ...] = ()  # the provider, model and endpoint of each further target
    in_source: bool = False  # it changed a model's code, which then speaks for itself: nothing is mapped back


class SchemaDraft(Struct):
    mode: Mode = "text"
    name: str = "answer"
    strict: bool = True
    text: str = ""
    fixes: list[FixStep] = []


class TurnEdit(Struct):
    """What is typed in the transcript's editor, until it becomes a branch."""

    branch: int
    turn: int
    part: int  # an index into the turn's parts, or OWN_TEXT
    text: str = ""
    failed: bool = False
    attachments: tuple[Attachment, ...] = ()


class PageDraft(Struct):
    """A conversation and the format of its answers. `system` and `prompt` stand for two of its turns."""

    system: str = ""
    prompt: str = ""
    schema: SchemaDraft = field(default_factory=SchemaDraft)
    conversation: Conversation = field(default_factory=Conversation)
    imported: Request | None = None
    last_run: str = ""
    attachments: tuple[Attachment, ...] = ()  # the prompt's
    round: Annotated[int, Meta(ge=1)] | None = None  # the one in view; None is the latest
    messages: dict[str, str] = {}  # follow-ups that are typed but not yet sent, by round
    message_files: dict[str, tuple[Attachment, ...]] = {}
    editing: TurnEdit | None = None


class OutputDraft(PageDraft):
    """`prompt` is the last user turn before the first answer that came here. Imported turns may precede it."""


class ToolsDraft(PageDraft, kw_only=True):
    """`prompt` is the first user turn. `edits` are results that are typed but not yet sent."""

    text: str = ""
    fixes: list[FixStep] = []
    choice: ToolChoice | None = None
    edits: dict[str, Result] = {}
    saved_results: dict[str, str] = {}
    round_limit: Annotated[int, Meta(ge=1, le=100)] = 8
    saved_failed: dict[str, bool] = {}  # whether a saved result is a failure; without an entry, its text tells
    saved_files: dict[str, tuple[Attachment, ...]] = {}  # a saved result's images and PDFs


class Reading(Struct, frozen=True):
    """A provider and a format for the pasted requests that fit `basis`. What is empty is detected."""

    basis: Basis
    provider: str = ""
    endpoint: Endpoint | None = None
    model: str = ""  # for a format that names it in the URL alone
    call: int = 0  # of a script's several, counted from 1


class DoctorDraft(Struct):
    subject: Literal["schema", "tools", "request"] = "schema"
    request: str = ""
    error: str = ""
    chosen: Reading | None = None  # by the user
    known: Reading | None = None  # from sending or repairing the request
    picked: Reading | None = None  # one of a script's calls


class CaseDraft(Struct):
    """A row of Compare's table. `expect` and `calls` are YAML, as it was typed."""

    prompt: str = ""
    name: str = ""
    expect: str = ""
    calls: str = ""
    attachments: tuple[Attachment, ...] = ()


class CompareDraft(Struct):
    """What is empty follows its `page` and the sidebar; no `modes` stands for the usual ones."""

    cases: dict[str, CaseDraft] = {}  # by ids that sort into the table's order
    tool_cases: dict[str, CaseDraft] = {}  # asked as on Tools, where `cases` are asked as on Structured output
    page: Literal["output", "tools"] = "output"  # whose cases are in view
    pasted: str = ""  # cases that are yet to be imported
    threshold: Annotated[float, Meta(ge=0, le=1)] = 1.0  # an opened suite's, kept for its download
    candidates: list[tuple[str, str, str, str]] = []  # a ServerDraft's preset, base_url, rules and model
    endpoints: list[Endpoint] = []
    modes: list[str] = []
    repeats: Annotated[int, Meta(ge=1, le=limits.BATCH_REQUESTS)] = 5
    opened: str = ""  # names the comparison that came with a workspace, which shows until the next is sent

    @property
    def table(self) -> dict[str, CaseDraft]:
        return self.cases if self.page == "output" else self.tool_cases


class ImportDraft(Struct):
    """What stands in Import's boxes. It is no part of a request, so files and links leave it out."""

    for_schema: str = ""
    for_tools: str = ""


class DecodingDraft(Struct):
    """A lesson's answer, written piece by piece under a mask."""

    schema: SchemaDraft = field(default_factory=SchemaDraft)
    answer: str = ""
    mask: Literal["written", "received"] = "written"


LessonDraft = OutputDraft | ToolsDraft | DecodingDraft


class LessonSidebar(Struct, frozen=True):
    """What a lesson sets on the sandbox."""

    model: str = ""
    endpoint: Endpoint = "chat"
    stream: bool = True
    token_limit: Annotated[int, Meta(ge=0, lt=2**53)] | None = None
    fault: str = ""


class LessonWork(Struct, omit_defaults=True):
    """One lesson's draft, in the field that its exercise names, and its ticks."""

    output: OutputDraft | None = None
    tools: ToolsDraft | None = None
    decoding: DecodingDraft | None = None
    start: str = ""  # the digest of the draft that the lesson gave
    done: dict[int, str] = {}  # by step, counted from 0: the attempt that did it
    attempt: str = ""  # the last one that was checked
    sidebar: LessonSidebar | None = None  # as the student left it, where that is not how the lesson sets it

    @property
    def draft(self) -> LessonDraft | None:
        return self.output or self.tools or self.decoding

    @property
    def is_edited(self) -> bool:
        return self.draft is not None and digest_of(self.draft) != self.start

    @property
    def gained(self) -> list[int]:
        """The steps that the last attempt did."""
        return sorted(step for step, attempt in self.done.items() if attempt and attempt == self.attempt)


def digest_of(draft: LessonDraft) -> str:
    return hashlib.sha256(json.encode(draft, order="sorted")).hexdigest()[:16]


class Workspace(Struct):
    server: ServerDraft = field(default_factory=ServerDraft)
    output: OutputDraft = field(default_factory=OutputDraft)
    tools: ToolsDraft = field(default_factory=ToolsDraft)
    doctor: DoctorDraft = field(default_factory=DoctorDraft)
    compare: CompareDraft = field(default_factory=CompareDraft)
    importing: ImportDraft = field(default_factory=ImportDraft)
    lessons: dict[str, LessonWork] = {}  # by "EXERCISE NAME"
    last_lesson: str = ""


class Snapshot(Struct, frozen=True):
    """The drafts that one request was made from."""

    server: ServerDraft
    output: OutputDraft | None = None
    tools: ToolsDraft | None = None
    compared: SchemaDraft | None = None  # what a comparison judged it by
