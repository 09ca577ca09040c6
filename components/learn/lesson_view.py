"""One lesson: its text, its steps and how the last attempt fared, then its exercise."""

import re
from typing import Any

import streamlit as st

from components.learn import menu
from components.output import output_lab
from components.shared import state
from components.shared.views.basics import label, notice, quiet, show
from components.shared.views.code import code
from components.tools import tools_lab
from schemalab import sandbox
from schemalab.lessons.course import Course, scope_of
from schemalab.lessons.model import Lesson, Step
from schemalab.lessons.setups import as_text
from schemalab.session.drafts import OutputDraft, ToolsDraft

_STYLE = """<style>
.st-key-lesson-text [data-testid="stMarkdownContainer"] {
  columns: 2 27rem; column-gap: 2.2rem; max-width: 84rem; margin-bottom: 0;
}
.st-key-lesson-text :is(p, li) { font-size: 1.07rem; }
.st-key-lesson-text :is(p, ol, ul, table, pre) { break-inside: avoid; }
.st-key-lesson-text table { display: block; overflow-x: auto; }
.st-key-lesson-text :is(td, th) { padding: .15rem .45rem; }
:is(.st-key-lesson-text, .st-key-lesson-steps) code { font-size: .88em; color: inherit; }
.st-key-lesson-steps { background: rgba(128, 132, 149, .06); margin: .4rem 0 .6rem; }
[class*="st-key-step-"] :is(p, [data-testid="stMarkdownContainer"]) { margin: 0; }
[class*="st-key-step-other"] { opacity: .66; }
[class*="st-key-step-open"] { border-left: 3px solid #625fec; padding-left: .5rem; margin-left: calc(-.5rem - 3px); }
</style>"""
# It runs again whenever its text changes, so a new lesson is seen from its first line.
_TO_TOP = "<script>/* {} */ document.querySelector('[data-testid=stMain]').scrollTo(0, 0)</script>"
_CODE_OR_DOLLAR = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|\\.|\$", re.DOTALL)
_MOST_REASONS = 3
_HOW_TO_SEND = {
    "output": "Then press Send.",
    "tools": "It starts a new conversation. Then press Send, once for each round.",
    "decoding": "",
}


def draw(course: Course, lesson: Lesson, unmet: list[str], following: Lesson | None) -> None:
    st.html(f"<span hidden></span>{_STYLE}{_TO_TOP.format(hash(lesson.name))}", unsafe_allow_javascript=True)
    st.subheader(label(lesson.plan.title), anchor=False)
    with st.container(key="lesson-text"):
        st.markdown(markdown(lesson.text))
    with st.container(border=True, key="lesson-steps"):
        left, right = st.columns(2, gap="medium")
        with left:
            _steps(course, lesson)
            _buttons(course, lesson)
        with right, st.container(key="lesson-check"):
            _feedback(course, lesson, unmet, following)
    _exercise(course, lesson)


def markdown(text: str) -> str:
    """A lesson's Markdown. Outside code a dollar is a dollar, where Streamlit would start maths."""
    return _CODE_OR_DOLLAR.sub(lambda match: r"\$" if match[0] == "$" else match[0], text)


def _steps(course: Course, lesson: Lesson) -> None:
    done, current = course.done(lesson), course.open_step(lesson)
    for index, step in enumerate(lesson.plan.steps):
        mark = f"**✓ {index + 1}.**" if index in done else f"**{index + 1}.**"
        aside = "" if course.is_due(lesson, index) else " *Optional here. To do it, choose the Sandbox in the sidebar.*"
        with st.container(key=f"step-{'open' if index == current else 'other'}-{index}"):
            st.markdown(f"{mark} {markdown(step.task)}{aside}")


def _buttons(course: Course, lesson: Lesson) -> None:
    index = course.open_step(lesson)
    with st.container(horizontal=True, vertical_alignment="center"):
        if index is not None:
            step, name = lesson.plan.steps[index], f"{lesson.name}-{index}"
            if step.hint:
                with st.popover("Hint", key=f"hint-{name}", size="small"):
                    st.markdown(markdown(step.hint), width=380)
            panel = st.popover("Solution", key=_solution_key(lesson, index), on_change="rerun", size="small")
            if panel.open:
                with panel, st.container(width=480):
                    _solution(course, lesson, index, step)
        reset = state.on_click(lambda: state.tell(course.reset(lesson)))
        st.button("Reset lesson", on_click=reset, size="small", type="tertiary")
        if course.can_go_back(lesson):
            st.button(
                "Back to my own work", on_click=state.on_click(course.go_back, lesson), size="small", type="tertiary"
            )


def _solution_key(lesson: Lesson, index: int) -> str:
    return f"solution-{lesson.name}-{index}"


def _solution(course: Course, lesson: Lesson, index: int, step: Step) -> None:
    def solve() -> None:
        st.session_state[_solution_key(lesson, index)] = False
        state.tell(course.solve(lesson, index))

    st.button("Put it in place", on_click=state.on_click(solve), type="primary", size="small")
    remarks = [
        "" if step.solution else "This step changes nothing.",
        "" if course.is_on_sandbox else "On this connection the sidebar is left for you to set.",
        _HOW_TO_SEND[lesson.plan.exercise],
    ]
    show(quiet(" ".join(filter(None, remarks))))
    for name, value in step.solution.items():
        _change(name, value)


def _change(name: str, value: Any) -> None:
    title = name.replace("_", " ").capitalize()
    if name in ("schema", "tools"):
        show(code(as_text(value).strip()))
    elif name == "results":
        show(*(notice(f"Result of {tool}: {as_text(result)}", "note") for tool, result in value.items()))
    else:
        shown = sandbox.FAULTS.get(value, "") if name == "fault" else value
        show(notice(f"{title}: {'none' if shown in (None, '') else as_text(shown)}", "note"))


def _feedback(course: Course, lesson: Lesson, unmet: list[str], following: Lesson | None) -> None:
    work, steps, current = course.work(lesson), lesson.plan.steps, course.open_step(lesson)
    for index in (index for index in work.gained if index < len(steps)):
        st.success(f"**Step {index + 1} done.** {markdown(steps[index].after)}")
    if current is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            if following:
                onward = state.on_click(menu.go_to, following.name)
                st.button(f"Next: {label(following.plan.title)}", on_click=onward, key="onward")
            show(notice("Lesson passed.", "good") if course.is_passed(lesson) else quiet("No step is due here."))
    elif unmet:
        show(notice("\n".join([f"Step {current + 1} is not done yet.", *unmet[:_MOST_REASONS]]), "warn"))
    elif not work.gained:
        show(quiet("Your attempts are checked here, as you make them."))


def _exercise(course: Course, lesson: Lesson) -> None:
    session, scope, draft = course.session, scope_of(lesson), course.draft(lesson)
    left, right = st.columns(2, gap="medium")
    lab: Any
    if isinstance(draft, OutputDraft | ToolsDraft):
        lab = output_lab if isinstance(draft, OutputDraft) else tools_lab
    else:
        from components.learn import decoding_exercise as lab
    with left:
        lab.inputs(session, scope, draft)
    with right:
        lab.outputs(session, scope, draft)
