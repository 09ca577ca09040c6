"""Every page draws a message, never a traceback, whatever its editors hold."""

import contextlib
import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from components.history.run_table import Choice
from schemalab.compare import suite_drafts
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import CaseDraft

PAGES = Path(__file__).parents[1] / "pages"
BRANCHING = {"type": "object", "properties": {name: {"$ref": "#/$defs/n"} for name in "abc"}}
AWKWARD = {
    "empty": "",
    "not a schema": "[1, 2]",
    "boolean": "false",
    "wrong shapes": '{"type": 3, "properties": [], "required": "a", "items": 1, "enum": {}, "$ref": 1, "allOf": {}}',
    "cycle": '{"$ref": "#"}',
    "three self-references": json.dumps({**BRANCHING, "$defs": {"n": BRANCHING}}),
    "file reference": '{"type": "object", "properties": {"a": {"$ref": "file:///no/such/file.json"}}}',
    "runaway pattern": '{"type": "object", "properties": {"a": {"pattern": "^(a+)+\\\\1$", "const": "%s!"}}}'
    % ("a" * 50),
    "huge numbers": '{"type": "integer", "minimum": 1e308, "maxLength": 99999999999999999999999, "multipleOf": 1e-320}',
    "NaN": '{"minimum": NaN}',
    "lone surrogate": '{"title": "\\ud800"}',
    "deepest": '{"items":' * 126 + "{}" + "}" * 126,
    "too deep": '{"items":' * 5000 + "{}" + "}" * 5000,
    "too large": json.dumps({"title": "x" * 2_000_000}),
}


def draw(app, page, **values):
    app.session_state["screen"].values.update(values)
    app.switch_page(str(PAGES / f"{page}.py")).run()
    assert [error.message for error in app.exception] == [], (page, values)


@pytest.mark.slow
@pytest.mark.parametrize("text", AWKWARD.values(), ids=AWKWARD)
def test_awkward_text_is_drawn_and_kept(text):
    app = AppTest.from_string("import app; app.main()", default_timeout=120).run()
    session = app.session_state["screen"].session
    workspace = session.workspace
    workspace.output.schema.text = text
    workspace.tools.text = f'[{{"name": "get_weather", "parameters": {text}}}]'
    workspace.doctor.request = f'{{"model": "gpt-4o", "messages": [], "tools": {workspace.tools.text}}}'
    for page, draft in (("output", workspace.output), ("tools", workspace.tools)):
        session.send(page, draft)
        draw(app, page, **{f"inspector-{page}": True})
    for workspace.doctor.subject in ("schema", "tools"):
        for view in ("As received", "Fix", "Portability"):
            draw(app, "doctor", **{"doctor-view": view})
    workspace.doctor.subject = "request"
    for view in ("Causes", "Fix", "Shrink"):
        draw(app, "doctor", **{"request-doctor-view": view})
    for workspace.compare.page in ("output", "tools"):
        workspace.compare.pasted = 'prompt\ta.b\ttool\texpected\nAda\t1\t\t{"a": {"b": 1}}'
        with contextlib.suppress(SchemaLabError):
            suite_drafts.take_pasted(session)
        workspace.compare.table["new"] = CaseDraft(
            "Bo", expect="a: {b: x}", calls="{name: get_weather, arguments: {a: 1}}"
        )
        draw(app, "compare")
    newest = session.store.run_ids()[:1]
    draw(app, "history", **{"history choice": Choice(*newest)})
    assert session.workspace.output.schema.text == text


def test_a_notice_stays_on_its_page_and_does_not_follow_to_the_next():
    app = AppTest.from_string("import app; app.main()", default_timeout=120)
    app.query_params["w"] = "not a link"
    screen = app.run().session_state["screen"]
    draw(app, "output")
    assert [tone for tone, _ in screen.messages] == ["bad"]
    draw(app, "history")
    assert screen.messages == []


def test_compare_states_its_requests_and_their_cost_before_anything_is_sent():
    app = AppTest.from_string("import app; app.main()", default_timeout=120).run()
    app.session_state["screen"].session.workspace.compare.candidates = [("openai", "", "", "gpt-4o")]
    draw(app, "compare")
    assert app.button("primary-compare").label == "Send 15 requests"
    assert any("5 repeats. Roughly $" in each.proto.body for each in app.get("html"))
