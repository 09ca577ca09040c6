"""Which lesson is open. The address says, so that each has its own link."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import clip, notice, quiet, show
from schemalab.lessons.course import Course
from schemalab.lessons.library import Library
from schemalab.lessons.model import Lesson

_PARAMETER = "lesson"


def go_to(name: str) -> None:
    st.query_params[_PARAMETER] = name


def neighbour(library: Library, lesson: Lesson, offset: int) -> Lesson | None:
    lessons = list(library.lessons.values())
    position = lessons.index(lesson) + offset
    return lessons[position] if 0 <= position < len(lessons) else None


def current(course: Course, library: Library) -> Lesson:
    """The lesson in the address, else the last one opened. The run starts again if that changes the sidebar."""
    lessons, asked = library.lessons, st.query_params.get(_PARAMETER)
    lesson = lessons.get(asked or "") or lessons.get(course.last_opened) or next(iter(lessons.values()))
    if asked != lesson.name:
        go_to(lesson.name)
    is_unknown = asked is not None and asked not in lessons
    if is_unknown:
        state.tell(f"There is no lesson named {clip(asked or '', 80)} here.", "warn")
    screen, changed = state.screen(), ""
    arrival = (screen.arrivals, course.is_on_sandbox)
    if screen.values.get("lesson-arrival") != arrival or lesson.name != course.last_opened:
        changed = course.open(lesson)
        screen.values["lesson-arrival"] = arrival
    state.tell(changed)
    if changed or is_unknown:
        st.rerun()
    return lesson


def draw(course: Course, library: Library, lesson: Lesson) -> None:
    passed = {name for name, each in library.lessons.items() if course.is_passed(each)}
    titles = {
        name: f"{number}. {each.plan.title}{' ✓' if name in passed else ''}"
        for number, (name, each) in enumerate(library.lessons.items(), 1)
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        # The browser holds the choice by its title, so a title that gains a tick needs a new widget.
        key = state.tie(
            f"lesson-{hash(tuple(titles.values()))}", lesson.name, lambda name: state.on_click(go_to, name)()
        )
        st.selectbox("Lesson", titles, format_func=titles.__getitem__, key=key, label_visibility="collapsed", width=360)
        for offset, text in ((-1, "Previous"), (1, "Next")):
            other = neighbour(library, lesson, offset)
            st.button(text, on_click=state.on_click(go_to, (other or lesson).name), disabled=other is None)
        show(quiet(f"{len(passed)} of {len(titles)} passed"))
    with st.container(key="lesson-faults"):
        if library.faults:
            show(*(notice(fault, "warn") for fault in library.faults))
