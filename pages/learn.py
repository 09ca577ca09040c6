from components.learn import lesson_view, menu
from components.shared import state
from schemalab.lessons.course import Course
from schemalab.lessons.library import load_library

course = Course(state.session())
library = load_library()

lesson = menu.current(course, library)
fitted = course.fitted(lesson)
unmet = course.assess(fitted)
course.keep_sidebar(lesson)
course.session.save()
menu.draw(course, library, lesson)
lesson_view.draw(course, fitted, unmet, following=menu.neighbour(library, lesson, 1))
