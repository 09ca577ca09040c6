"""The built-in lessons, through a real session on the sandbox."""

import json

import pytest

from schemalab.lessons.library import impossible_steps, load_library
from schemalab.text import jsontext
from schemalab.wire.timeline import Timeline
from tests.lessons.studying import LESSONS, attempt, attempt_every_round, begin, solve

each_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)


def test_the_names_are_links_and_keys_to_saved_progress_so_they_stay():
    assert load_library().faults == []
    assert {name: len(lesson.plan.steps) for name, lesson in LESSONS.items()} == {
        "asking-for-json": 3,
        "required-optional-null": 3,
        "constrained-decoding": 3,
        "vanishing-keyword": 3,
        "ref-allof-recursion": 3,
        "reading-a-rejection": 3,
        "why-you-still-validate": 3,
        "streaming": 3,
        "tool-loop": 4,
        "parallel-calls": 4,
        "three-formats": 3,
        "a-200-that-went-wrong": 5,
        "valid-is-not-right": 3,
    }


@each_lesson
def test_no_step_is_impossible(lesson):
    assert impossible_steps(lesson) == ()


@each_lesson
def test_the_starting_state_fails(lesson):
    course = begin(lesson)
    attempt_every_round(course, lesson)
    assert not course.is_passed(lesson)
    assert course.done(lesson) == ([] if lesson.plan.steps[0].solution else [0])


@each_lesson
def test_each_solution_does_its_own_step_and_no_later_one(lesson):
    course = begin(lesson)
    for index, step in enumerate(lesson.plan.steps):
        assert step.hint
        assert step.after
        assert not course.is_passed(lesson)
        course.solve(lesson, index)
        attempt_every_round(course, lesson)
        assert course.done(lesson) == list(range(index + 1))
    assert course.is_passed(lesson)


@each_lesson
def test_settings_left_by_another_lesson_do_not_get_in_the_way(lesson):
    course = begin(LESSONS["reading-a-rejection" if lesson.name == "streaming" else "streaming"])
    server = course.session.workspace.server
    server.model, server.endpoint, server.max_tokens, course.session.access.fault = "none", "messages", 1, "dropped"
    assert "no fault" in course.open(lesson)
    attempt(course, lesson)
    assert course.done(lesson) == ([] if lesson.plan.steps[0].solution else [0])


def last_review(name, steps):
    course = begin(lesson := LESSONS[name])
    solve(course, lesson, steps)
    return course.session.review(course.work(lesson).draft.last_run)


def test_the_failures_are_the_ones_that_the_texts_describe():
    assert "age" not in last_review("asking-for-json", 2).verdict.value
    broken = {problem.keyword for problem in last_review("vanishing-keyword", 1).verdict.problems}
    assert broken == {"multipleOf", "const"}
    assert list(last_review("ref-allof-recursion", 1).verdict.value) == ["email"]
    assert "use json_object" in last_review("reading-a-rejection", 1).verdict.detail
    assert last_review("valid-is-not-right", 1).verdict.value["currency"] != "GBP"
    assert last_review("why-you-still-validate", 2).reply.stop == "stop"


def test_the_stream_shows_a_price_that_is_not_yet_the_price():
    text = next(p for p in Timeline().update(last_review("streaming", 2).exchange).phases if p.label == "text")
    partial = (jsontext.parse_partial(text.text_at(step)) or {} for step in text.steps)
    prices = {item.get("price") for value in partial for item in value.get("items", ())[1:2]}
    assert 12500 in prices
    assert prices & {1, 12, 125, 1250}


@pytest.mark.parametrize(
    ("quantity", "complaint"),
    [
        ({"type": "integer", "minimum": 5, "maximum": 20}, 'Your schema allows {"quantity": 7'),
        ({"enum": [5]}, 'Your schema forbids {"quantity": 10'),
        ({"minimum": 5, "maximum": 20, "not": {"enum": [7]}}, "but the one that the model receives allows it"),
        ({"type": "intger"}, "The schema is invalid"),
    ],
)
def test_a_wrong_answer_is_told_what_is_wrong(quantity, complaint):
    course = begin(lesson := LESSONS["vanishing-keyword"])
    solve(course, lesson, 2)
    course.solve(lesson, 2)
    schema = course.work(lesson).draft.schema
    schema.text = json.dumps({"properties": {"quantity": quantity, "currency": {"enum": ["EUR"]}}})
    assert complaint in attempt(course, lesson)[0]
    assert not course.is_passed(lesson)
