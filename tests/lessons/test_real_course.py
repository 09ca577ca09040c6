"""The course on a real connection, where the sandbox's models and faults do not exist."""

import time

import pytest

from schemalab.lessons.course import scope_of
from schemalab.session.drafts import CUSTOM
from tests.lessons.studying import LESSONS, attempt, begin
from tests.sessions import finish

each_lesson = pytest.mark.parametrize("lesson", [each.on_a_real_connection() for each in LESSONS.values()], ids=LESSONS)


@each_lesson
def test_no_step_that_is_due_speaks_of_what_only_the_sandbox_has(lesson):
    course = begin(lesson, preset=CUSTOM)
    due = [step for index, step in enumerate(lesson.plan.steps) if course.is_due(lesson, index)]
    told = " ".join(f"{step.task} {step.hint} {step.after} {step.solution.get('fault', '')}" for step in due).lower()
    assert [word for word in ("inject", "fault **", "slow stream", "shannon", "kimi", "inkling") if word in told] == []


def stop_halfway(course, lesson):
    session = course.session
    session.send(scope_of(lesson), course.draft(lesson))
    job = session.flights[scope_of(lesson)].job
    while not (job.reply().text or job.done):
        time.sleep(0.01)
    job.stop()
    finish(session)
    return course.assess(lesson)


def follow(course, lesson, step):
    """As a student does it: in the conversation that is under way, and with the sidebar set by hand."""
    draft, server = course.draft(lesson), course.session.workspace.server
    server.endpoint = step.solution.get("endpoint", server.endpoint)
    server.stream = step.solution.get("stream", server.stream)
    server.max_tokens = step.solution.get("token_limit", server.max_tokens) or 200
    if not step.check.results + step.check.failed_results:
        course.solve(lesson, lesson.plan.steps.index(step))
    else:
        draft.saved_results |= step.solution.get("results", {})
        draft.choice, draft.round = None, 1
    return (stop_halfway if step.check.verdict == "interrupted" else attempt)(course, lesson)


@each_lesson
def test_each_step_can_be_done_on_llama_cpp(lesson, real_server_url):
    course = begin(lesson, url=real_server_url, rules="llamacpp", model="smollm2-360m", temperature=0)
    for index, step in enumerate(lesson.plan.steps):
        if course.is_due(lesson, index):
            unmet = follow(course, lesson, step)
            assert index in course.done(lesson), (unmet, course.session.remarks)
