import pytest

from schemalab.errors import SchemaLabError
from schemalab.session import hosting, transfer, workspace_file
from schemalab.session.access import Access
from schemalab.session.drafts import ServerDraft, Workspace
from schemalab.session.session import Session
from tests.servers import completion, serve
from tests.sessions import send

LOCAL = {"Host": "localhost:8501", "Origin": "http://localhost:8501"}


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:8501", "[::1]:8501", "localhost"])
def test_the_owner_on_loopback_is_not_a_visitor(host):
    assert not hosting.is_shared("127.0.0.1", {"Host": host, "Origin": f"http://{host}"}, "127.0.0.1")


@pytest.mark.parametrize(
    ("bound", "headers"),
    [
        ("0.0.0.0", {}),
        (None, {}),
        ("::", {}),
        ("127.0.0.1", {"Host": "lab.example"}),
        ("127.0.0.1", {"Host": "localhost.example"}),
        ("127.0.0.1", {"Origin": "https://lab.example"}),
        ("127.0.0.1", {"X-Forwarded-For": "127.0.0.1"}),
        ("127.0.0.1", {"Forwarded": "for=_hidden"}),
        ("127.0.0.1", {"X-Real-IP": "127.0.0.1"}),
    ],
)
def test_anyone_else_is(bound, headers):
    assert hosting.is_shared(bound, LOCAL | headers)


def test_the_variable_makes_everyone_a_visitor(monkeypatch):
    monkeypatch.setenv("SCHEMALAB_SHARED", "1")
    assert hosting.is_shared("127.0.0.1", LOCAL)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("visitor_request = 5", "unknown field `visitor_request`"),
        ("[[connections]\n", "line 1"),
        (
            '[[connections]]\r\nname = "A"\r\n\r\n[[connections]]\r\n# B\r\nname = 5',
            "line 6, at `name`: Expected `str`",
        ),
        ('# Class\n[[connections]]\nname = "A"\nmodels = [\n  "m",\n  5,\n]\n', "line 4, at `models`"),
        ('[[connections]]\nname = "A"\n\n[[connections]]\nmodel = "m"', "line 4, .* missing required field `name`"),
        ('\n[connections]\nname = "A"', "line 2, at `connections`"),
        ('[[connections]]\nname = "Sandbox"', "taken twice"),
        ('[[connections]]\nname = "A"\nprovider = "llama.cpp"', "'llama.cpp'. Did you mean 'llamacpp'"),
        ('[[connections]]\nname = "A"\nprovider = "llama.cpp"\nbase_url = "http://a.test"', "Did you mean"),
        ('[[connections]]\nname = "A"', "needs a base_url"),
        ('[[connections]]\nname = "A"\nprovider = "shannon"\nmax_tokens = 0', "max_tokens"),
        ('[[connections]]\nname = "A"\nprovider = "shannon"\nmodels = "m"', "models"),
        ('[[connections]]\nname = "A"\nprovider = "shannon"\ntotal_requests = 5', "above the first"),
        ('[[connections]]\nname = "A"\nprovider = "shannon"\nkey_env = "sk-pasted-here"', "key_env"),
    ],
)
def test_a_mistake_in_the_list_is_named(tmp_path, monkeypatch, text, words):
    (tmp_path / "list.toml").write_text(text)
    monkeypatch.setenv("SCHEMALAB_CONNECTIONS", str(tmp_path / "list.toml"))
    with pytest.raises(SchemaLabError, match=words) as refusal:
        hosting.load_config()
    assert "sk-pasted" not in str(refusal.value)


def test_budgets_hold_for_each_visitor_and_for_all_until_the_period_ends():
    now = [0]
    with serve(lambda request: request.reply(completion("a"))) as server:
        config = hosting.HostConfig((hosting.Listed("Class", base_url=server.url),), 2, 3, period_hours=1)
        host = hosting.Host(config, lambda: now[0])

        def attempt(visitor):
            session = Session(host.visitor(visitor), Access(host, visitor))
            session.workspace.server.preset = "Class"
            send(session, session.workspace.output)
            return session.remarks.get("test", "")

        assert [attempt("a"), attempt("a"), attempt("b")] == ["", "", ""]
        assert "your 2 requests" in attempt("a")
        assert "all visitors" in attempt("b")
        assert len(server.requests) == 3
        now[0] = 3600
        assert attempt("a") == ""
    assert [host.visitor(visitor).store.revision()[0] for visitor in "abc"] == [3, 1, 0]


@pytest.mark.parametrize("preset", ["custom", "shannon", "Class"])
def test_a_workspace_cannot_aim_the_host_elsewhere(monkeypatch, preset):
    monkeypatch.setenv("SHANNON_API_KEY", "the-hosts-own-key")
    with serve(lambda request: request.reply({})) as listed, serve(lambda request: request.reply({})) as elsewhere:
        host = hosting.Host(hosting.HostConfig((hosting.Listed("Class", base_url=listed.url),)))
        session = Session(host.visitor("a"), Access(host, "a"))
        transfer.open_contents(session, workspace_file.Contents(Workspace(ServerDraft(preset, elsewhere.url))))
        assert send(session, session.workspace.output).exchange.simulated == (preset != "Class")
    assert elsewhere.requests == []
    assert not any(request.headers["authorization"] for request in listed.requests)
