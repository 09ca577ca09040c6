import json
import warnings

import pytest

import schemalab
from schemalab import export, wire
from schemalab.client.connection import Connection
from schemalab.client.secrets import Keyring
from schemalab.errors import SchemaLabError
from schemalab.providers import target
from schemalab.session import workspace_file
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


@pytest.mark.parametrize("setting", ["off", "high", 3000, "default"])
def test_a_workspace_and_a_link_keep_the_setting(setting):
    contents = workspace_file.Contents(Workspace())
    contents.workspace.server.reasoning = setting
    from_file = workspace_file.from_file(workspace_file.to_file(contents, Keyring()))
    from_link = workspace_file.from_link(workspace_file.to_link(contents, Keyring()))
    assert from_file.workspace.server.reasoning == from_link.workspace.server.reasoning == setting


@pytest.mark.parametrize("kind", export.FORMATS)
def test_exported_code_carries_the_setting(kind):
    workspace = Workspace()
    workspace.output.prompt, workspace.server.reasoning = "Hi", 3000
    request = wire.encode(compose_output(workspace.output, workspace.server).task, target("anthropic")).request
    connection = Connection("Local", "anthropic", "http://127.0.0.1:9/v1")
    assert "budget_tokens" in export.export(kind, connection=connection, request=request)
