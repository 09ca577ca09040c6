"""Whatever two tabs do in whatever order, every text typed is on screen or among the versions."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from schemalab.errors import SchemaLabError
from schemalab.history.store import Store
from schemalab.lessons.course import Course
from schemalab.lessons.library import load_library
from schemalab.providers import Target
from schemalab.session import actions, examples, fixing, transfer, workspace_file
from schemalab.session.access import Access
from schemalab.session.saving import fields
from schemalab.session.session import Session
from schemalab.session.visitor import Visitor
from schemalab.text import pointer

LESSON = load_library().lessons["asking-for-json"]
PLACES = [
    "/output/prompt",
    "/output/schema/text",
    "/tools/system",
    "/tools/saved_results/get_weather",
    "/doctor/request",
    "/server/extra",
    "/lessons/output asking-for-json/output/prompt",
]
tabs = st.sampled_from([0, 1])


class TwoTabs(RuleBasedStateMachine):
    """Each rule is one run of a page: it ends with a sync of its own tab alone, so the other goes out of date."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.typed, self.ticks, self.links = set(), set(), []
        self.start()

    def start(self):
        self.visitor = Visitor(Store.open(Path(self.folder.name) / "history.sqlite3"))
        self.tabs = [Session(self.visitor, Access()) for _ in range(2)]

    def teardown(self):
        self.visitor.store.close()
        self.folder.cleanup()

    def course(self, tab):
        """As the Learn page opens."""
        self.tabs[tab].sync()
        course = Course(self.tabs[tab])
        course.work(LESSON)
        course.session.save()
        return course

    @rule(tab=tabs, path=st.sampled_from(PLACES), goes_on=st.booleans())
    def type(self, tab, path, goes_on):
        workspace = self.tabs[tab].workspace
        if fields.draft_at(workspace, pointer.parent(path)) is None:
            self.course(tab)
        words = f"text-{len(self.typed)}-" * 6
        before = fields.draft_at(workspace, path) or ""
        text = before + words if goes_on else json.dumps({"type": "object", "title": words, "const": {}})
        owner, name = fields.draft_at(workspace, pointer.parent(path)), pointer.last(path)
        owner.update({name: text}) if isinstance(owner, dict) else setattr(owner, name, text)
        self.typed.add(text)
        self.tabs[tab].sync()

    @rule(tab=tabs, page=st.sampled_from(["output", "tools"]), number=st.integers(0, 2))
    def load_an_example(self, tab, page, number):
        names = examples.output_names() if page == "output" else examples.tools_names()
        actions.load_example(self.tabs[tab], page, names[number])

    @rule(tab=tabs)
    def copy_a_link(self, tab):
        self.links.append(transfer.as_link(self.tabs[tab])[0])

    @rule(tab=tabs, number=st.integers(0, 9))
    def open_a_link(self, tab, number):
        link = self.links[number % len(self.links)] if self.links else transfer.as_link(self.tabs[1 - tab])[0]
        contents = workspace_file.from_link(link)
        transfer.open_contents(self.tabs[tab], contents)

    @rule(tab=tabs)
    def fix(self, tab):
        draft = self.tabs[tab].workspace.output.schema
        try:
            actions.apply_fix(self.tabs[tab], draft, fixing.propose(draft, Target("openai", "gpt-4o", "chat")).step)
        except SchemaLabError:  # the text is no schema, or the other tab has changed it
            self.tabs[tab].sync()

    @rule(tab=tabs)
    def take_back_a_fix(self, tab):
        actions.undo_fix(self.tabs[tab], self.tabs[tab].workspace.output.schema)

    @rule(tab=tabs)
    def undo(self, tab):
        self.tabs[tab].drafts.undo()

    @rule(tab=tabs, typist=tabs, path=st.sampled_from(PLACES[:2]), number=st.integers(0, 2))
    def undo_an_example_that_was_edited(self, tab, typist, path, number):
        """Chance alone seldom lines these three up."""
        self.load_an_example(tab, "output", number)
        self.type(typist, path, goes_on=True)
        self.undo(tab)

    @rule(tab=tabs)
    def redo(self, tab):
        self.tabs[tab].drafts.redo()

    @rule(tab=tabs, number=st.integers(0, 30))
    def restore(self, tab, number):
        if versions := self.visitor.drafts.versions():
            self.tabs[tab].restore(versions[number % len(versions)])

    @rule(tab=tabs, step=st.integers(0, 2))
    def earn_a_tick(self, tab, step):
        self.course(tab).work(LESSON).done[step] = "an attempt"
        self.ticks.add(step)
        self.tabs[tab].save()

    @rule(tab=tabs, how=st.sampled_from(["solve", "go back", "reset"]))
    def study(self, tab, how):
        course = self.course(tab)
        if how == "solve":
            course.solve(LESSON, 1)
        elif how == "go back":
            course.go_back(LESSON)
        else:
            course.reset(LESSON)
            self.ticks.clear()

    @rule(tab=tabs)
    def reload(self, tab):
        self.tabs[tab] = Session(self.visitor, Access())

    @rule()
    def restart(self):
        self.visitor.store.close()
        self.start()

    @invariant()
    def nothing_is_lost(self):
        """The screen is a tab opened now from the file, so that a text held in memory alone does not count."""
        store = Store.open(Path(self.folder.name) / "history.sqlite3")
        opened = Session(Visitor(store), Access())
        kept = [fields.split(opened.workspace), *(version.fields for version in opened.visitor.drafts.versions())]
        texts = [json.loads(each[path]) for each in kept for path in PLACES if each.get(path)]
        store.close()
        assert [typed for typed in self.typed if not any(typed in text for text in texts)] == []
        assert self.ticks <= set(Course(opened).done(LESSON))


TestTwoTabs = pytest.mark.slow(TwoTabs.TestCase)
TestTwoTabs.settings = settings(max_examples=50, stateful_step_count=25)
