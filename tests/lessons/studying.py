"""A course driven as the Learn page drives it."""

from schemalab.lessons.course import Course
from schemalab.lessons.library import load_library
from tests.sessions import new_session, send

LESSONS = load_library().lessons


def begin(lesson, store=None, **server):
    course = Course(new_session(store, **server))
    course.open(lesson)
    return course


def attempt(course, lesson):
    """Sends once, and returns what the open step still lacks."""
    if lesson.plan.exercise != "decoding":
        send(course.session, course.work(lesson).draft)
    unmet = course.assess(lesson)
    course.session.save()
    return unmet


def attempt_every_round(course, lesson):
    for _ in range(3 if lesson.plan.exercise == "tools" else 1):
        attempt(course, lesson)


def solve(course, lesson, steps):
    for index in range(steps):
        course.solve(lesson, index)
        attempt_every_round(course, lesson)
