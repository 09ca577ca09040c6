"""One student's way through the lessons: their drafts, the steps that they have done, and keeping both."""

import contextlib
from typing import Any, Generic, TypeVar

import msgspec

from schemalab.client.connection import SANDBOX
from schemalab.errors import SchemaLabError
from schemalab.lessons import setups
from schemalab.lessons.attempt import Attempt, DecodingDraft, attempt_of_decoding, attempt_of_review
from schemalab.lessons.checks import unmet
from schemalab.lessons.model import Lesson
from schemalab.session import draft_upgrades, workspace_file
from schemalab.session.drafts import OutputDraft, ToolsDraft
from schemalab.session.session import Session

AnyDraft = TypeVar("AnyDraft", covariant=True)

_LAST_OPENED = "last lesson"


class Progress(msgspec.Struct, Generic[AnyDraft]):
    """A stored format: see docs/teaching.md. Steps count from 0."""

    draft: AnyDraft
    done: list[int] = []
    attempt: str = ""  # the last one that was checked
    gained: list[int] = []  # the steps that it did


Work = Progress[setups.Draft]
_SHAPES = {"output": Progress[OutputDraft], "tools": Progress[ToolsDraft], "decoding": Progress[DecodingDraft]}


def scope_of(lesson: Lesson) -> str:
    return f"learn/{lesson.name}"


class Course:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.replaced: dict[str, Work] = {}  # by lesson: what a solution or a reset took the place of
        self._works: dict[str, Work] = {}
        self._saved: dict[str, bytes | None] = {}  # None: the note cannot be read, and is not written over
        self.last_opened = ""
        with contextlib.suppress(SchemaLabError):
            self.last_opened = (session.store.note(_LAST_OPENED) or b"").decode(errors="replace")

    def work(self, lesson: Lesson) -> Work:
        name = _note_name(lesson)
        if name not in self._works:
            self._works[name], self._saved[name] = Progress(_draft(lesson, 0)), None
            try:
                if data := self.session.store.note(name):
                    self._works[name] = _decode(data, lesson.plan.exercise)
                self._saved[name] = self._encoded(name)
            except (SchemaLabError, msgspec.DecodeError) as error:
                self.session.store_trouble = f"Your work on {lesson.name} cannot be read, and is left as it is: {error}"
        return self._works[name]

    def save(self) -> None:
        """A lesson that was only looked at is not kept, so it follows the changes to its file."""
        for name, saved in list(self._saved.items()):
            if saved is not None and (data := self._encoded(name)) != saved:
                self._saved[name] = data
                self.session.keep_note(name, data)

    @property
    def is_on_sandbox(self) -> bool:
        return self.session.workspace.server.preset == SANDBOX

    def is_due(self, lesson: Lesson, index: int) -> bool:
        """Whether this connection's student has to do the step."""
        return self.is_on_sandbox or not lesson.plan.steps[index].sandbox_only

    def open_step(self, lesson: Lesson) -> int | None:
        done = self.work(lesson).done
        return next((i for i in range(len(lesson.plan.steps)) if i not in done and self.is_due(lesson, i)), None)

    def is_passed(self, lesson: Lesson) -> bool:
        return bool(self.work(lesson).done) and self.open_step(lesson) is None

    def open(self, lesson: Lesson) -> str:
        """Coming from another lesson, whose settings would get in the way. Says what changed in the sidebar."""
        if lesson.name == self.last_opened:
            return ""
        self.last_opened = lesson.name
        self.session.keep_note(_LAST_OPENED, lesson.name.encode(errors="replace"))
        return setups.set_sidebar(self.session, lesson.setup(self.open_step(lesson) or 0))

    def reset(self, lesson: Lesson) -> str:
        return self._replace(lesson, 0, done=[])

    def solve(self, lesson: Lesson, index: int) -> str:
        """Puts a step's solution in place. The student still has to send it."""
        return self._replace(lesson, index + 1, done=list(self.work(lesson).done))

    def undo(self, lesson: Lesson) -> None:
        if earlier := self.replaced.pop(lesson.name, None):
            self._works[_note_name(lesson)] = earlier

    def assess(self, lesson: Lesson) -> list[str]:
        """Ticks the steps that the last attempt meets. If it did none, says why the open one is not met."""
        work, steps = self.work(lesson), lesson.plan.steps
        if (attempt := self._attempt(work.draft)) is None:
            return []
        if attempt.id != work.attempt:
            left = (index for index in range(len(steps)) if index not in work.done)
            work.attempt, work.gained = attempt.id, [i for i in left if not unmet(steps[i].check, attempt)]
            work.done += work.gained
        index = self.open_step(lesson)
        return [] if work.gained or index is None else unmet(steps[index].check, attempt)

    def _attempt(self, draft: setups.Draft) -> Attempt | None:
        if not isinstance(draft, DecodingDraft):
            review = self.session.review(draft.last_run)
            return attempt_of_review(review) if review else None
        target = self.session.catalogue.target(self.session.workspace.server)
        try:
            return attempt_of_decoding(draft, target, self.is_on_sandbox)
        except SchemaLabError:  # the exercise itself shows why
            return None

    def _replace(self, lesson: Lesson, solved: int, done: list[int]) -> str:
        if scope_of(lesson) in self.session.flights:
            raise SchemaLabError("A request of this lesson is still running. Stop it, or wait for it.")
        self.replaced[lesson.name] = self.work(lesson)
        self._works[_note_name(lesson)] = Progress(_draft(lesson, solved), done)
        self.session.remarks.pop(scope_of(lesson), None)
        return setups.set_sidebar(self.session, lesson.setup(solved))

    def _encoded(self, name: str) -> bytes:
        return workspace_file.encode_part(self._works[name], self.session.access.secrets())


def _decode(data: bytes, exercise: str) -> Work:
    stored = msgspec.json.decode(data, type=Progress[Any])
    stored.draft = draft_upgrades.upgraded_section(exercise, stored.draft)
    work: Work = msgspec.convert(msgspec.structs.asdict(stored), _SHAPES[exercise])
    return work


def _draft(lesson: Lesson, solved: int) -> setups.Draft:
    return setups.draft_for(lesson.plan.exercise, lesson.setup(solved))


def _note_name(lesson: Lesson) -> str:
    return f"lesson {lesson.plan.exercise} {lesson.name}"
