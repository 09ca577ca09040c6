import pytest

from schemalab.lessons.library import FOLDER_VARIABLE, load_library
from tests.lessons.studying import LESSONS, attempt, begin, solve
from tests.manual.pages import blocks

LESSON = """---
format: 1
title: Café
start:
  prompt: Hello
steps:
  - task: Send it.
    check:
      verdict: text
    solution:
      stream: false
---
Some text.

---

More text.
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "own"))
    return tmp_path / "own"


def test_own_lessons_follow_in_number_order_or_replace_one_of_the_same_name(folder):
    for name in ("10-last.md", "2 first.MD", "streaming.md", "README.md", "_draft.md", "._last.md", "notes.txt"):
        (folder / name).write_text(LESSON, encoding="utf-8")
    library = load_library()
    assert (list(library.lessons), library.faults) == ([*LESSONS, "first", "last"], [])
    assert library.lessons["streaming"].plan.title == "Café"


@pytest.mark.parametrize(
    "data",
    [
        LESSON.encode("utf-8-sig"),
        LESSON.encode("utf-16"),
        LESSON.replace("\n", "\r\n").encode(),
        ("\n" + LESSON.replace("1\n", "1  \n").replace("---\nSome", "--- \nSome")).encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(folder, data):
    (folder / "clean.md").write_text(LESSON, encoding="utf-8")
    (folder / "saved.md").write_bytes(data)
    clean, saved = (load_library().lessons[name] for name in ("clean", "saved"))
    assert (saved.plan, saved.text) == (clean.plan, "Some text.\n\n---\n\nMore text.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("---\nformat", "format", "line 1: a lesson begins with its data in YAML"),
        ("format: 1", "format: 2\nnovelty: 1", "line 2: format 2 needs a newer Schema Lab"),
        ("format: 1\n", "", "missing required field `format`"),
        ("title: Café", "title: a: b", "line 3: YAML"),
        ("  prompt:", "  promt:", "line 5: Object contains unknown field `promt`"),
        ("verdict: text", "verdict: fine", "line 9: Invalid enum value 'fine'"),
        ("\n      verdict: text", " {}", "line 8: a check needs at least one condition"),
        ("verdict: text", "answer: {type: strng}", "line 9: answer must be a JSON Schema"),
        ("stream: false", "stream: maybe", "line 11: Expected `bool`, got `str`"),
        ("stream: false", "fault: gremlins", "line 11: a fault is one of cut_off"),
        ("Some text.", "x" * 2_000_000, "larger than the limit of 2 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_lesson_is_left_out_with_its_file_line_and_cause(folder, old, new, message):
    (folder / "broken.md").write_text(LESSON.replace(old, new), encoding="utf-8")
    (folder / "sound.md").write_text(LESSON, encoding="utf-8")
    library = load_library()
    [fault] = library.faults
    assert fault.startswith("The lesson broken.md is left out: ")
    assert message in fault
    assert list(library.lessons) == [*LESSONS, "sound"]


def test_trouble_with_the_folder_leaves_the_built_in_lessons(folder):
    assert load_library().faults == ["The folder of lessons holds no .md file."]
    folder.rmdir()
    assert "cannot be read" in load_library().faults[0]
    assert list(load_library().lessons) == list(LESSONS)


def test_two_files_cannot_share_a_name(folder):
    for name in ("1-mine.md", "2-mine.md"):
        (folder / name).write_text(LESSON, encoding="utf-8")
    assert load_library().faults == ["The lesson 2-mine.md is left out: it has the same name as 1-mine.md."]


def test_an_edit_shows_at_the_next_load(folder):
    for title in ("Before", "After"):
        (folder / "mine.md").write_text(LESSON.replace("Café", title))
        assert load_library().lessons["mine"].plan.title == title


def test_the_lesson_in_the_manual_can_be_failed_and_passed(folder):
    (folder / "ratings.md").write_text(blocks("docs/teaching.md", "markdown")[0].text, encoding="utf-8")
    course = begin(lesson := load_library().lessons["ratings"])
    assert attempt(course, lesson)
    solve(course, lesson, len(lesson.plan.steps))
    assert course.is_passed(lesson)


@pytest.mark.parametrize(
    ("check", "solution", "cause"),
    [
        ("{verdict: masked}", "{}", "the verdict is never masked in the exercise `output`"),
        ("{calls: [weather]}", "{}", "the exercise `output` has no `calls`"),
        ("{mask: received}", "{}", "the exercise `output` has no `mask`"),
        ("{mode: text, verdict: valid}", "{}", "the verdict is never valid in the mode `text`"),
        ("{parses: false, verdict: valid}", "{}", "never valid for an answer that does not parse"),
        ("{parses: false, answer: {}}", "{}", "does not parse cannot fit `answer`"),
        ("{says: Hi, verdict: rejected}", "{}", "never rejected for an answer"),
        ("{allows: [1, {a: 1}], forbids: [true, {a: 1.0}]}", "{}", '{"a": 1} is both allowed and forbidden'),
        ("{answer: {type: integer, minimum: 5, maximum: 1}}", "{}", "No answer can satisfy the schema"),
        ("{cause: call-as-text}", "{}", "a cause is one of reply.answer-in-reasoning, reply.arguments"),
        ("{model: shannon3}", "{}", 'the sandbox has no model "shannon3"'),
        ("{stream: true}", "{stream: false}", "its solution sets another `stream`"),
        ("{forbids: [0]}", "{schema: {minimum: 0}}", "its solution allows 0"),
    ],
)
def test_a_step_that_can_never_be_done_is_named_and_the_lesson_still_opens(folder, check, solution, cause):
    steps = f"  - task: Try.\n    check: {check}\n    solution: {solution}\n---\nSome"
    (folder / "own.md").write_text(LESSON.replace("---\nSome", steps))
    library = load_library()
    [fault] = library.faults
    assert fault.startswith("The lesson own.md, line 13: step 2 can never be done: ")
    assert cause in fault
    assert "own" in library.lessons


def test_a_call_of_a_tool_that_the_lesson_never_mentions_is_named(folder):
    lesson = LESSON.replace("start:", "exercise: tools\nstart:\n  tools: [{name: get_weather}]")
    for name, faults in (("get_weather", 0), ("get_wether", 1)):
        (folder / "own.md").write_text(lesson.replace("verdict: text", f"calls: [{name}]"))
        assert len(load_library().faults) == faults
