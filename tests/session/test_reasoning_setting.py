import json
import warnings

import pytest

import schemalab
from schemalab import wire
from schemalab.errors import SchemaLabError
from schemalab.providers import target
from schemalab.session.compose import compose_output
from schemalab.session.drafts import Workspace
from schemalab.session.opening import open_request


def test_a_pasted_budget_fills_the_setting_and_moves_with_the_endpoint():
    workspace, thinking = Workspace(), {"type": "enabled", "budget_tokens": 3000}
    body = {"model": "m", "max_tokens": 4000, "messages": [{"role": "user", "content": "Hi"}], "thinking": thinking}
    open_request(workspace, wire.Request("messages", body))
    assert workspace.server.reasoning == 3000
    task = compose_output(workspace.output, workspace.server).task
    assert wire.encode(task, target("anthropic", "m")).body == body
    moved = wire.encode(task, target("gemini", "gemini-2.5-flash", "gemini"))
    assert moved.body["generationConfig"]["thinkingConfig"] == {"thinkingBudget": 3000}
    assert moved.left_behind == ()


@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages"])
def test_python_sends_the_setting_and_the_sandbox_answers(endpoint):
    with warnings.catch_warnings(action="error"):
        answer = schemalab.connect(endpoint=endpoint, reasoning="low").ask("Hello")
    assert '"low"' in json.dumps(answer.request)
    assert (bool(answer.text), answer.cost) == (True, None)


def test_python_warns_of_a_setting_that_the_model_does_not_take():
    with pytest.warns(UserWarning, match="o3 on chat cannot stop reasoning"):
        schemalab.connect("http://127.0.0.1:9/v1", provider="openai", model="o3", reasoning=False)


@pytest.mark.parametrize("given", ["lots", 0, -5, 1.5])
def test_a_wrong_setting_names_the_choices(given):
    with pytest.raises(SchemaLabError, match="off, on, minimal, low"):
        schemalab.connect(reasoning=given)
