"""The sidebar's endpoint follows the preset and the model, unless the user has chosen another."""

from schemalab.session import actions
from tests.sessions import new_session


def test_the_usual_endpoint_follows_and_a_chosen_one_stays():
    session = new_session()
    server, seen = session.workspace.server, []
    for preset, model in [("anthropic", ""), ("openai", ""), ("openai", "gpt-6-sol"), ("openai", "gpt-4.1")]:
        actions.choose_preset(session, preset)
        session.catalogue.choose_model(server, model)
        seen.append(server.endpoint)
    assert seen == ["messages", "chat", "responses", "chat"]
    server.endpoint = "responses"
    actions.choose_preset(session, "groq")
    assert server.endpoint == "responses"


def test_azure_s_key_goes_only_to_the_address_in_the_environment(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://ours.openai.azure.com/")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "4f9a1c77e0b24d6a8e35")
    session = new_session(preset="azure")
    server = session.workspace.server
    own = session.access.connection(server)
    assert (own.base_url, own.key) == ("https://ours.openai.azure.com/openai/v1", "4f9a1c77e0b24d6a8e35")
    actions.choose_base_url(session, "https://theirs.openai.azure.com")
    assert session.access.connection(server).key == ""
