from components.learn import lesson_view, menu
from components.shared import state
from schemalab.lessons.course import Course
from schemalab.lessons.library import load_library

course = Course(state.session())
library = load_library()

lesson = menu.current(course, library)
unmet = course.assess(lesson)
course.session.save()
menu.draw(course, library, lesson)
lesson_view.draw(course, lesson, unmet, following=menu.neighbour(library, lesson, 1))
