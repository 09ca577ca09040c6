import threading
from urllib.parse import urlsplit

import pytest

from schemalab import providers
from schemalab.client import local_servers
from schemalab.client.local_servers import PORTS_VARIABLE, LocalServer, find_local_servers, ports_to_search
from schemalab.errors import SchemaLabError
from schemalab.session import connecting
from schemalab.session.access import Access
from schemalab.session.hosting import Host
from schemalab.session.hosting.config import HostConfig
from schemalab.session.session import Session
from tests.local_programs import compatible, lm_studio, ports_of, vllm
from tests.servers import serve
from tests.sessions import new_session, send


def found_at(program):
    with program as server:
        found = find_local_servers([server.server_port])
    return [(each.provider, each.models, each.obstacle) for each in found]


def test_the_real_llama_cpp_and_ollama_are_told_apart_and_answer(real_server_url, real_ollama_url, monkeypatch):
    monkeypatch.setenv(PORTS_VARIABLE, f"{urlsplit(real_ollama_url).port} {urlsplit(real_server_url).port}")
    session = new_session(max_tokens=4)
    server = session.workspace.server
    ollama, llama = connecting.search(session)
    assert (ollama.provider, llama.provider) == ("ollama", "llamacpp")
    for local, model in ((ollama, "smollm2-360m:latest"), (llama, "smollm2-360m")):
        connecting.connect(session, local)
        target = session.catalogue.target(server)
        assert (target.provider, target.model) == (local.provider, model)
        assert send(session, session.workspace.output).exchange.status == 200


def test_a_program_is_known_by_its_answers():
    assert found_at(lm_studio()) == [("lmstudio", ("qwen/qwen3-4b",), "")]
    assert found_at(vllm()) == [("vllm", ("Qwen/Qwen3-8B",), "")]
    assert found_at(compatible("m")) == [("generic", ("m",), "")]


def test_one_that_cannot_answer_yet_says_why():
    assert found_at(lm_studio(models=())) == [("lmstudio", (), "has no model to chat with")]
    assert found_at(lm_studio(locked=True)) == [("lmstudio", (), "needs a key")]
    assert found_at(vllm(locked=True)) == [("vllm", (), "needs a key")]

    def loading(request):
        request.version_string = lambda: "llama.cpp"
        request.reply({"error": {"message": "Loading model"}}, 503)

    assert found_at(serve(loading)) == [("llamacpp", (), "is still loading")]


@pytest.mark.parametrize(("payload", "status"), [("<html>", 200), ([1], 200), ({"data": []}, 404), ({}, 302)])
def test_another_program_is_asked_once_and_passed_over(payload, status):
    with serve(lambda request: request.reply(payload, status, location="/login")) as other:
        assert find_local_servers([other.server_port]) == []
    assert [request.path for request in other.requests] == ["/v1/models"]


def test_a_locked_program_that_we_do_not_know_is_passed_over():
    assert found_at(serve(lambda request: request.reply({"error": "Unauthorized"}, 401))) == []


def test_ports_are_asked_at_once():
    both_asked = threading.Barrier(2, timeout=20)

    def respond(request):
        both_asked.wait()
        request.reply({"data": [{"id": "m", "owned_by": "vllm"}]})

    with serve(respond) as one, serve(respond) as other:
        assert len(find_local_servers([one.server_port, other.server_port])) == 2


def test_a_silent_port_is_given_up(monkeypatch):
    monkeypatch.setattr(local_servers, "_PATIENCE_SECONDS", 0.5)
    with serve(lambda request: request.await_hang_up()) as silent:
        assert find_local_servers([silent.server_port]) == []
        assert silent.hung_up.wait(20)


def test_the_search_sends_no_key_and_uses_no_proxy(monkeypatch):
    with vllm() as server, serve(lambda request: request.reply({})) as proxy:
        for variable in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(variable, proxy.url)
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("VLLM_API_KEY", "for-port-8000-only")
        monkeypatch.setenv(PORTS_VARIABLE, ports_of(server))
        assert len(connecting.search(new_session())) == 1
    assert {request.headers["authorization"] for request in server.requests} == {None}
    assert proxy.requests == []


def test_it_connects_to_the_first_that_is_ready_and_undo_goes_back(monkeypatch):
    session = new_session(endpoint="messages")
    server = session.workspace.server
    with vllm(locked=True) as locked, compatible("m") as unknown, lm_studio() as studio:
        monkeypatch.setenv(PORTS_VARIABLE, ports_of(locked, unknown, studio))
        found = connecting.search(session)
        assert [each.provider for each in found] == ["lmstudio", "generic", "vllm"]
        assert str(session.catalogue.target(server)) == "LM Studio qwen/qwen3-4b on chat"
        session.drafts.undo()
        assert (server.preset, server.endpoint, server.detected_model) == ("sandbox", "messages", "")

        connecting.connect(session, found[1])
        server.model = "gone"
        connecting.search(session)
        assert (server.preset, server.base_url, session.catalogue.model(server)) == ("custom", found[1].base_url, "m")


def test_with_none_nothing_changes():
    session = new_session()
    assert connecting.search(session) == []
    assert session.workspace.server.preset == "sandbox"
    assert not session.drafts.undoable


def test_a_shared_app_does_not_search(monkeypatch):
    host = Host(HostConfig())
    with vllm() as server:
        monkeypatch.setenv(PORTS_VARIABLE, ports_of(server))
        with pytest.raises(SchemaLabError, match="shared app"):
            connecting.search(Session(host.visitor("a"), Access(host, "a")))
    assert server.requests == []


def test_the_usual_ports_cover_each_preset_and_its_own_port_needs_no_url(monkeypatch):
    monkeypatch.delenv(PORTS_VARIABLE)  # nothing is asked in this test
    for name in ("ollama", "llamacpp", "lmstudio", "vllm"):
        port = urlsplit(providers.load(name).base_url).port
        assert port in ports_to_search()
        assert connecting.address_of(LocalServer(name, port)) == (name, "")


@pytest.mark.parametrize("ports", ["0", "70000", "example.test:80", "1.5", "²", ",".join(map(str, range(1, 34)))])
def test_a_wrong_list_of_ports_is_refused(ports, monkeypatch):
    monkeypatch.setenv(PORTS_VARIABLE, ports)
    with pytest.raises(SchemaLabError, match=PORTS_VARIABLE):
        ports_to_search()


def test_a_preset_is_ready_with_its_key_and_an_address(monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    assert Access().ready() == []
    monkeypatch.setenv("GROQ_API_KEY", "some-key-of-mine")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "some-key-of-mine")
    assert Access().ready() == ["groq"]
    assert Access(Host(HostConfig()), "a").ready() == []
