from components import learn_lesson, learn_menu, state
from schemalab.lessons.course import Course
from schemalab.lessons.library import load_library

course = state.memo("course", None, lambda: Course(state.session()))
library = load_library()

lesson = learn_menu.current(course, library)
unmet = course.assess(lesson)
course.save()
learn_menu.draw(course, library, lesson)
learn_lesson.draw(course, lesson, unmet, following=learn_menu.neighbour(library, lesson, 1))
