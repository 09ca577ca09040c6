"""The file of servers, as editors write it and as people edit it."""

import json

import pytest

from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.config import entry_named, load
from schemalab.mcp_servers.entry import Entry, at_url
from tests.mcp_servers.support import TOKEN

TIME = {"command": "uvx", "args": ["mcp-server-time"]}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, name="mcp.json", encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding=encoding)
        return load(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        {"mcpServers": {"time": TIME}, "globalShortcut": ""},
        {"inputs": [], "servers": {"time": {"type": "stdio", **TIME}}},
        {"editor.fontSize": 12, "mcp": {"servers": {"time": TIME}}},
        {"context_servers": {"time": TIME}},
        {"time": TIME},
        {"mcpServers": {"time": {"command": "uvx mcp-server-time"}}},
        {"mcpServers": {"time": {**TIME, "env": None, "autoApprove": []}, "off": {**TIME, "disabled": True}}},
        '// mine\r\n{"mcpServers": {/* clock */ "time": {"command": "uvx", "args": ["mcp-server-time",],},},}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_editors_file_gives_the_same_server(read, tmp_path, content, encoding):
    assert read(content, encoding=encoding) == {"time": Entry("time", ("uvx", "mcp-server-time"), cwd=str(tmp_path))}


def test_claude_codes_own_file_adds_the_servers_of_this_folder(read, tmp_path):
    projects = {str(tmp_path): {"mcpServers": {"here": TIME}}, "/other": {"mcpServers": {"there": TIME}}}
    assert list(read({"mcpServers": {"all": TIME}, "projects": projects})) == ["all", "here"]


@pytest.mark.parametrize(
    ("fields", "is_sse"),
    [
        ({"url": "https://example.com/mcp"}, False),
        ({"serverUrl": "https://example.com/mcp"}, False),
        ({"type": "streamable-http", "url": "https://example.com/mcp", "command": "unused"}, False),
        ({"type": "sse", "url": "https://example.com/mcp"}, True),
    ],
)
def test_servers_at_an_address(read, monkeypatch, fields, is_sse):
    monkeypatch.setenv("MINE", TOKEN)
    entry = read({"mcpServers": {"far": {**fields, "headers": {"Authorization": "Bearer ${MINE}"}}}})["far"]
    assert entry == Entry(
        "far", url="https://example.com/mcp", headers={"Authorization": f"Bearer {TOKEN}"}, is_sse=is_sse
    )


def test_variables_folders_and_an_env_file(read, tmp_path, monkeypatch):
    monkeypatch.setenv("MINE", "a b")
    (project := tmp_path / "project").mkdir()
    (project / ".env").write_text("export FROM_FILE='x y'\nPORT=1\n")
    args = ["${MINE}", "${env:MINE}", "${UNSET_HERE:-else}", "${workspaceFolder}${/}x", "$MINE", 8080]
    fields = {"command": "run", "args": args, "cwd": "src", "envFile": ".env", "env": {"PORT": 80, "ON": True}}
    entry = read({"servers": {"s": {**fields, "timeout": "90000"}}}, "project/.vscode/mcp.json")["s"]
    assert entry.command == ("run", "a b", "a b", "else", f"{project}/x", "$MINE", "8080")
    assert (entry.env, entry.cwd, entry.timeout) == (
        {"FROM_FILE": "x y", "PORT": "80", "ON": "true"},
        f"{project}/src",
        90,
    )


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        ({"args": []}, 'line 3: a server needs a "command" or a "url".'),
        ("uvx", 'line 3: "bad" must be an object in braces.'),
        ({"command": "x", "args": "--port 80"}, 'line 5: "args" must be a list'),
        ({"command": ["x"]}, 'line 4: expected text in quotes for "command".'),
        ({"command": "x", "env": {"K": "${UNSET_HERE}"}}, "line 6: the variable UNSET_HERE is not set."),
        ({"command": "x", "env": {"K": "${input:key}"}}, "line 6: only VS Code can ask for ${input:key}"),
        ({"type": "ws", "url": "ws://x"}, "line 4: the type must be"),
        ({"url": "ftp://x"}, "line 4: An MCP server's address must look like"),
        ({"command": "x", "timeout": "soon"}, "line 5: The timeout must be a number"),
        ({"command": "x", "envFile": "none"}, "line 5: the envFile cannot be read"),
    ],
)
def test_a_bad_entry_names_its_line_and_leaves_the_others(read, bad, fault):
    entries = read({"mcpServers": {"bad": bad, "time": TIME}})
    assert entries["bad"].fault.startswith(f"mcp.json, {fault}")
    assert entries["time"].command == ("uvx", "mcp-server-time")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ('{"mcpServers": {\n"a": {"command": "x"}\n"b": {}}}', "line 3: "),
        ('{"mcpServers": {\n"a": {"command": "C:\\Users\\me"}}}', "line 2: a backslash in a string must be doubled"),
        ('{"theme": "dark"}', 'line 1: expected {"mcpServers"'),
        ('{"mcpServers": [1]}', 'line 1: "mcpServers" must be an object'),
    ],
)
def test_a_file_that_cannot_be_read_names_the_line(read, content, fault):
    with pytest.raises(SchemaLabError) as raised:
        read(content)
    assert str(raised.value).startswith(f"mcp.json, {fault}")


def test_a_url_a_command_and_a_files_entry_are_told_apart(read, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", TOKEN)
    read({"mcpServers": {"time": TIME, "other": {"command": "x"}}})
    assert entry_named("localhost:8000/mcp").url == "http://localhost:8000/mcp"
    assert entry_named("mcp.json:time").command == ("uvx", "mcp-server-time")
    line = entry_named("A=1 run 'my server' --config mcp.json")
    assert (line.command, line.env) == (("run", "my server", "--config", "mcp.json"), {"A": "1"})
    assert ("PATH" in line.inherited, "OPENAI_API_KEY" in line.inherited) == (True, False)
    with pytest.raises(SchemaLabError, match="It has: time, other"):
        entry_named("mcp.json")


@pytest.mark.parametrize(
    "value",
    ["1", "10000000", "UTC", "true", "Europe/Paris", "production", "/tmp/data", "application/json", "https://a.com/b"],
)
def test_a_plain_setting_is_no_key(value):
    assert (
        Entry("s", env={"SETTING": value, "AUTH_ENABLED": "true"}).keyring.hide(f"is {value} true")
        == f"is {value} true"
    )


@pytest.mark.parametrize(
    "setting",
    [
        *("LOG_LEVEL=info", "PORT=8080", "ALLOWED_DIR=/home/me/docs", "DATA=/not/on/this-machine", "MODE=read-only"),
        *("TOOL=get_time", "DEFAULT=get_time", "ENABLED=get_time,jira_search", "GITHUB_REPO=acme/web-app"),
        *(
            "OLLAMA_MODEL=llama3.1:70b",
            "GIT_AUTHOR_NAME=Ada Lovelace",
            "JIRA_USERNAME=ada@acme.com",
            "DB_NAME=sales_24",
        ),
    ],
)
def test_a_setting_reaches_the_model_as_the_server_wrote_it(setting):
    name, value = setting.split("=")
    entry = Entry("s", env={name: value, "API_TOKEN": TOKEN})
    assert entry.keyring.hide_known(f"{value} by {TOKEN}") == f"{value} by [hidden]"
    assert entry.keys_in_use == [TOKEN]


@pytest.mark.parametrize(
    ("entry", "key", "is_in_use"),
    [
        (Entry("s", env={"API_TOKEN": TOKEN}), TOKEN, True),
        (Entry("s", env={"ANYTHING": TOKEN}), TOKEN, True),
        (Entry("s", env={"MODEL": "hunter2hunter2"}), "hunter2hunter2", True),
        (Entry("s", env={"DB": "correct-horse-battery"}), "correct-horse-battery", True),
        (at_url("https://example.com/mcp", {"X-Team": "Tr0ub4dor&3"}), "Tr0ub4dor&3", True),
        (Entry("s", env={"DB_PASS": "tiger"}), "tiger", True),
        (Entry("s", env={"GITHUB_TOKEN": "abc123"}), "abc123", True),
        (Entry("s", env={"PROXY_USER": "admin:tiger"}), "admin:tiger", False),
        (Entry("s", env={"DATABASE": "postgres://me:tiger@db/x"}), "postgres://me:tiger@db/x", False),
        (Entry("s", env={"DB_PASS": "get_lucky_tonight"}), "get_lucky_tonight", True),
        (Entry("s", env={"DB": "correct_horse_battery"}), "correct_horse_battery", True),
        (Entry("s", env={"SEED": "/k7Qm29fqLx81Zp/Ab"}), "/k7Qm29fqLx81Zp/Ab", True),
        (Entry("s", env={"AUTH_MODE": "client_credentials"}), "client_credentials", False),
        (Entry("s", env={"DB_PASSWORD": "tiger"}), "tiger", True),
        (Entry("s", env={"DB": "postgres://me:s3cr3tpassw0rd@db/x"}), "s3cr3tpassw0rd", True),
        (Entry("s", ("run", "--api-key", "k7Qm29fqLx81Zp")), "k7Qm29fqLx81Zp", True),
        (at_url("https://example.com/mcp", {"Authorization": f"Bearer {TOKEN}"}), TOKEN, True),
        (at_url("https://example.com/s/k7Qm29fqLx81Zp/mcp"), "k7Qm29fqLx81Zp", True),
    ],
)
def test_keys_are_found_wherever_they_stand(entry, key, is_in_use):
    assert entry.keyring.hide(f"saw {key}.") == "saw [hidden]."
    assert (key in entry.keys_in_use, key in repr(entry)) == (is_in_use, False)


def test_a_setting_does_not_mangle_the_tools_that_it_names():
    entry = Entry("s", env={"ENABLED_TOOLS": "jira_search", "DB": "hunter2hunter2"})
    listed = [{"name": "jira_search", "description": "As hunter2hunter2."}]
    assert entry.hide_in_tools(listed) == [{"name": "jira_search", "description": "As [hidden]."}]


def test_a_password_that_is_a_word_leaves_a_tool_callable():
    schema = {"properties": {"postgres_role": {"enum": ["postgres"]}}, "required": ["postgres_role"]}
    tool = {"name": "postgres_query", "inputSchema": schema}
    entry = Entry("s", env={"DB_PASSWORD": "postgres", "API_TOKEN": TOKEN})
    listed = [tool | {"description": "As me:postgres."}, {"name": TOKEN}]
    assert entry.hide_in_tools(listed) == [tool | {"description": "As me:[hidden]."}, {"name": "[hidden]"}]
