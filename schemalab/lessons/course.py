"""One student's way through the lessons. Their drafts and ticks are part of the workspace, and are kept with it."""

from schemalab.client.connection import SANDBOX
from schemalab.errors import SchemaLabError
from schemalab.lessons import setups
from schemalab.lessons.attempt import Attempt, attempt_of_decoding, attempt_of_review
from schemalab.lessons.checks import unmet
from schemalab.lessons.model import Lesson
from schemalab.session.drafts import DecodingDraft, LessonDraft, LessonSidebar, LessonWork, digest_of
from schemalab.session.saving import fields
from schemalab.session.session import Session


def scope_of(lesson: Lesson) -> str:
    return f"learn/{lesson.name}"


class Course:
    def __init__(self, session: Session) -> None:
        self.session = session

    @property
    def last_opened(self) -> str:
        return self.session.workspace.last_lesson

    def work(self, lesson: Lesson) -> LessonWork:
        """A lesson that was only looked at follows the changes to its file."""
        work = self.session.workspace.lessons.setdefault(_key(lesson), LessonWork())
        start = _draft(lesson, 0)
        if work.draft != start and not work.is_edited:
            setattr(work, lesson.plan.exercise, start)
        if work.draft == start:  # a release that adds a field to drafts changes their digests
            work.start = digest_of(start)
        return work

    def draft(self, lesson: Lesson) -> LessonDraft:
        draft: LessonDraft = getattr(self.work(lesson), lesson.plan.exercise)
        return draft

    def done(self, lesson: Lesson) -> list[int]:
        """The steps that have their tick."""
        work = self.session.workspace.lessons.get(_key(lesson))
        return sorted(work.done) if work else []

    @property
    def is_on_sandbox(self) -> bool:
        return self.session.workspace.server.preset == SANDBOX

    def fitted(self, lesson: Lesson) -> Lesson:
        """With the steps as they are on this connection."""
        return lesson if self.is_on_sandbox else lesson.on_a_real_connection()

    def is_due(self, lesson: Lesson, index: int) -> bool:
        """Whether this connection's student has to do the step."""
        return self.is_on_sandbox or not lesson.plan.steps[index].on_a_real_connection().sandbox_only

    def open_step(self, lesson: Lesson) -> int | None:
        done = self.done(lesson)
        return next((i for i in range(len(lesson.plan.steps)) if i not in done and self.is_due(lesson, i)), None)

    def is_passed(self, lesson: Lesson) -> bool:
        return bool(self.done(lesson)) and self.open_step(lesson) is None

    def open(self, lesson: Lesson) -> str:
        """On coming to a lesson from anywhere else, whose settings would get in the way. Says what that changed."""
        self.session.workspace.last_lesson = lesson.name
        sidebar = self.work(lesson).sidebar or self._own_sidebar(lesson)
        with self.session.replacing("set the sidebar for a lesson"):
            return setups.set_sidebar(self.session, sidebar)

    def keep_sidebar(self, lesson: Lesson) -> None:
        """While a lesson is in view, the sidebar is part of the student's work on it."""
        if self.is_on_sandbox:
            now = setups.sidebar_now(self.session)
            self.work(lesson).sidebar = None if now == self._own_sidebar(lesson) else now

    def _own_sidebar(self, lesson: Lesson) -> LessonSidebar:
        return setups.sidebar_for(lesson.setup(self.open_step(lesson) or 0))

    def reset(self, lesson: Lesson) -> str:
        self.work(lesson)
        with self.session.replacing(_resetting(lesson)):
            changed = self._put(lesson, 0)
            self.work(lesson).done.clear()
            return changed

    def solve(self, lesson: Lesson, index: int) -> str:
        """Puts a step's solution in place. The student still has to send it."""
        self.work(lesson)
        with self.session.replacing(_solving(lesson)):
            return self._put(lesson, index + 1)

    def can_go_back(self, lesson: Lesson) -> bool:
        """Whether a solution or a reset has taken the place of the student's own work."""
        return self.session.drafts.can_undo(_resetting(lesson), _solving(lesson))

    def go_back(self, lesson: Lesson) -> None:
        self.session.drafts.undo(_resetting(lesson), _solving(lesson))

    def assess(self, lesson: Lesson) -> list[str]:
        """Ticks the steps that the last attempt meets. If it did none, says why the open one is not met."""
        work, steps = self.work(lesson), lesson.plan.steps
        if (attempt := self._attempt(self.draft(lesson))) is None:
            return []
        if attempt.id != work.attempt:
            work.attempt = attempt.id
            left = [index for index in range(len(steps)) if index not in work.done]
            work.done.update({index: attempt.id for index in left if not unmet(steps[index].check, attempt)})
        index = self.open_step(lesson)
        return [] if work.gained or index is None else unmet(steps[index].check, attempt)

    def _attempt(self, draft: LessonDraft) -> Attempt | None:
        if not isinstance(draft, DecodingDraft):
            review = self.session.review(draft.last_run)
            return attempt_of_review(review) if review else None
        target = self.session.catalogue.target(self.session.workspace.server)
        try:
            return attempt_of_decoding(draft, target, self.is_on_sandbox)
        except SchemaLabError:  # the exercise itself shows why
            return None

    def _put(self, lesson: Lesson, solved: int) -> str:
        if scope_of(lesson) in self.session.flights:
            raise SchemaLabError("A request of this lesson is still running. Stop it, or wait for it.")
        fields.overwrite(self.draft(lesson), _draft(lesson, solved))
        self.session.workspace.lessons[_key(lesson)].attempt = ""
        return setups.set_sidebar(self.session, setups.sidebar_for(lesson.setup(solved)))


def _draft(lesson: Lesson, solved: int) -> LessonDraft:
    return setups.draft_for(lesson.plan.exercise, lesson.setup(solved))


def _key(lesson: Lesson) -> str:
    return f"{lesson.plan.exercise} {lesson.name}"


def _resetting(lesson: Lesson) -> str:
    return f"reset “{lesson.plan.title}”"


def _solving(lesson: Lesson) -> str:
    return f"put a solution into “{lesson.plan.title}”"
