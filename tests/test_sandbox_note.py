"""The note beside a simulated answer, and who is offered the search."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from tests.sessions import finish

PAGES = Path(__file__).parents[1] / "pages"


def after_sending(page, prompt=""):
    app = AppTest.from_string("import app; app.main()", default_timeout=120).run()
    session = app.session_state["screen"].session
    draft = getattr(session.workspace, page)
    draft.prompt = prompt or draft.prompt
    session.send(page, draft)
    finish(session)
    app.switch_page(str(PAGES / f"{page}.py")).run()
    assert not app.exception
    has_note = any("do not trust them" in element.proto.body for element in app.get("html"))
    return has_note, [button.key for button in app.button if button.label == "Find local servers"]


@pytest.mark.slow
@pytest.mark.parametrize("page", ["output", "tools"])
def test_it_comes_with_a_prompt_of_ones_own(page):
    assert after_sending(page) == (False, ["find-sidebar"])
    assert after_sending(page, "Best regards, Priya") == (True, [f"find-{page}", "find-sidebar"])


@pytest.mark.slow
def test_a_visitor_gets_the_note_but_no_search(monkeypatch):
    monkeypatch.setenv("SCHEMALAB_SHARED", "1")
    assert after_sending("output", "Best regards, Priya") == (True, [])
