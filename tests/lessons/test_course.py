import pytest

from schemalab.errors import SchemaLabError
from schemalab.history.store import Store
from schemalab.lessons.course import scope_of
from schemalab.lessons.library import read_lesson
from tests.lessons.studying import LESSONS, attempt, begin, solve
from tests.servers import completion, serve

FIRST, LOOP = LESSONS["asking-for-json"], LESSONS["tool-loop"]


def lesson_with(check, exercise="output", start="{prompt: Hello}"):
    text = f"---\nformat: 1\ntitle: T\nexercise: {exercise}\nstart: {start}\nsteps: [{{task: T, check: {check}}}]\n---"
    return read_lesson("own", text.encode())


WEATHER = "{prompt: Weather in Oslo, results: {weather: sunny}, tools: [{name: weather, parameters: {type: object}}]}"
ADA = "{prompt: Ada is 36., schema: {type: object, properties: {age: {type: integer}}, required: [age]}}"


@pytest.mark.parametrize(
    ("check", "start", "complaint"),
    [
        ("{model: shannon-3-pro}", ADA, "The model was shannon-3; this step needs shannon-3-pro."),
        ("{endpoint: messages}", ADA, "The endpoint was chat; this step needs messages."),
        ("{stream: false}", ADA, "Stream was on; this step needs off."),
        ("{mode: text}", ADA, "The mode was JSON schema; this step needs Text."),
        ("{verdict: [invalid, cut_off]}", ADA, "The verdict was “Valid”; this step needs “Invalid” or “Cut off”."),
        ("{parses: false}", ADA, "This answer happens to parse as JSON; this step needs one that does not."),
        ("{answer: {properties: {age: {const: 7}}}}", ADA, "In the answer, at /age: 7 was expected."),
        ("{asks: Grace}", ADA, 'The prompt does not say "Grace".'),
        ("{says: Grace}", ADA, 'The answer does not say "Grace".'),
        ("{answer: {}}", "{prompt: Hello}", "The answer does not parse as JSON."),
        ("{allows: [1]}", "{prompt: Hello}", "No schema was sent. Choose the mode JSON schema."),
        ("{tool_choice: named}", WEATHER, "The tool choice was auto; this step needs named."),
        ("{results: 1}", WEATHER, "Tool results in the request: 0. This step needs 1."),
        ("{failed_results: 1}", WEATHER, "Results marked as failed: 0. This step needs 1."),
        ("{calls: [weather, weather]}", WEATHER, "The model called weather; this step needs weather, weather."),
    ],
)
def test_each_condition_can_fail_and_says_why(check, start, complaint):
    lesson = lesson_with(check, "tools" if start is WEATHER else "output", start)
    assert attempt(begin(lesson), lesson) == [complaint]


def test_a_schema_that_travels_as_a_tool_still_has_an_answer():
    start = ADA.replace("{", "{model: Kimi-K3-3BIT-REAP, endpoint: messages, ", 1)
    course = begin(lesson := lesson_with("{answer: {const: {age: 36}}}", start=start))
    assert attempt(course, lesson) == []
    assert course.is_passed(lesson)


def test_the_check_looks_at_what_was_sent_and_not_at_the_editor():
    course = begin(FIRST)
    solve(course, FIRST, 2)
    course.work(FIRST).draft.schema.mode = "json_schema"
    course.assess(FIRST)
    assert course.open_step(FIRST) == 2


def test_progress_and_drafts_outlive_the_session_and_stay_in_its_store():
    course = begin(LOOP, store := Store.in_memory())
    solve(course, LOOP, 2)
    course.work(LOOP).draft.prompt = "half-typed"
    course.session.save()
    again = begin(LOOP, store)
    assert again.work(LOOP) == course.work(LOOP)
    assert (again.open_step(LOOP), again.last_opened) == (2, LOOP.name)
    assert begin(LOOP).open_step(LOOP) == 0


def test_progress_as_version_1_stored_it_opens():
    store = Store.in_memory()
    store.keep_note(
        "lesson output asking-for-json", b'{"draft":{"prompt":"Mine"},"done":[0,1,2],"attempt":"","gained":[]}'
    )
    course = begin(FIRST, store)
    assert (course.is_passed(FIRST), course.work(FIRST).draft.prompt) == (True, "Mine")


def test_progress_that_cannot_be_read_is_reported_and_not_written_over():
    store = Store.in_memory()
    store.keep_note("lesson output asking-for-json", b"{damaged")
    course = begin(FIRST, store)
    attempt(course, FIRST)
    assert "cannot be read" in course.session.visitor.trouble
    assert store.note("lesson output asking-for-json") == b"{damaged"


def test_a_key_pasted_into_an_exercise_is_not_stored():
    with serve(lambda request: request.reply(completion("Hi"))) as server:
        course = begin(FIRST, url=server.url, key="plain0123456789key")
        course.work(FIRST).draft.prompt = "My key is plain0123456789key"
        course.session.save()
    assert begin(FIRST, course.session.store).draft(FIRST).prompt == "My key is [hidden]"


def test_a_solution_or_a_reset_can_be_taken_back():
    course = begin(FIRST)
    attempt(course, FIRST)
    course.work(FIRST).draft.prompt = "My own words"
    for replace, done in ((lambda: course.solve(FIRST, 1), [0]), (lambda: course.reset(FIRST), [])):
        replace()
        assert (course.work(FIRST).draft.prompt, course.done(FIRST)) == (FIRST.plan.start.prompt, done)
        course.go_back(FIRST)
        assert (course.work(FIRST).draft.prompt, course.done(FIRST)) == ("My own words", [0])


def test_a_draft_is_not_replaced_under_its_running_request():
    course = begin(FIRST)
    course.session.send(scope_of(FIRST), course.work(FIRST).draft)
    with pytest.raises(SchemaLabError, match="still running"):
        course.reset(FIRST)


def test_the_sidebar_is_set_and_that_can_be_undone():
    course, lesson = begin(FIRST, model="shannon-2-pro"), LESSONS["reading-a-rejection"]
    course.session.drafts.undo()
    assert course.session.workspace.server.model == "shannon-2-pro"
    assert "inkling" in course.open(lesson)
    assert course.open(lesson) == ""


def test_opening_a_lesson_that_changes_nothing_leaves_nothing_to_undo():
    assert not begin(FIRST).session.drafts.can_undo()


def test_the_sidebar_comes_back_as_the_student_left_it():
    course = begin(FIRST, store := Store.in_memory())
    course.session.workspace.server.max_tokens, course.session.access.fault = 20, "slow"
    course.keep_sidebar(FIRST)
    assert "no token limit, no fault" in course.open(LOOP)
    assert "token limit 20, fault “Slow stream”" in course.open(FIRST)
    course.session.save()
    assert begin(FIRST, store).session.access.fault == "slow"
    course.reset(FIRST)
    course.keep_sidebar(FIRST)
    assert course.work(FIRST).sidebar is None


def test_a_list_of_fields_is_not_met_by_an_answer_that_is_no_object():
    course = begin(lesson := LESSONS["constrained-decoding"])
    course.draft(lesson).schema.text, course.draft(lesson).answer = "{}", "1"
    attempt(course, lesson)
    assert course.done(lesson) == []


def test_on_a_real_connection_the_sidebar_is_left_alone_and_the_sandbox_steps_are_optional():
    lesson = LESSONS["reading-a-rejection"].on_a_real_connection()
    with serve(lambda request: request.reply(completion('{"name": "Alan", "age": 41}'))) as server:
        course = begin(lesson, url=server.url, model="mine", max_tokens=99)
        assert attempt(course, lesson)[0].startswith("The verdict was “Valid”; this step needs “Rejected”")
        solve(course, lesson, 2)
    assert course.is_passed(lesson)
    assert (course.session.workspace.server.model, course.session.workspace.server.max_tokens) == ("mine", 99)


def test_an_endpoint_that_the_connection_lacks_is_not_asked_for():
    lesson = lesson_with("{endpoint: messages}")
    with serve(lambda request: request.reply(completion("Hi"))) as server:
        assert attempt(begin(lesson, url=server.url, model="m"), lesson) != []
        assert attempt(begin(lesson, url=server.url, model="m", rules="openai"), lesson) == []
