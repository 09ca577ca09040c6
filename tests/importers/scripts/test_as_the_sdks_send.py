"""Our reading of each script equals what the real SDK sends when the script is run."""

import contextlib
import json
import subprocess
import sys
import types
from urllib.parse import unquote

import pytest

from schemalab.doctor.request import read_pasted
from tests.export.runners import node_modules
from tests.importers.scripts import javascript_cases, python_cases
from tests.servers import serve

pytestmark = pytest.mark.slow


def refuse(handler):
    handler.reply({"error": {"message": "That is all."}}, 400)


def assert_same(script, received, origin):
    request = read_pasted(script)
    assert request.script.computed == ()
    assert request.body == json.loads(received.body)
    assert unquote(request.url) == unquote(origin + received.path)
    for name in ("anthropic-beta", "openai-beta"):
        assert dict(request.headers).get(name) == received.headers.get(name)


@pytest.mark.parametrize("name", python_cases.CASES)
def test_python(name, monkeypatch):
    with serve(refuse) as server:
        origin = server.url.removesuffix("/v1")
        script = python_cases.CASES[name].replace("URL", origin)
        monkeypatch.setitem(sys.modules, "script", module := types.ModuleType("script"))
        try:
            exec(compile(script, "script.py", "exec"), vars(module))
        except Exception:  # each SDK has its own for the refusal
            if not server.requests:
                raise
    assert_same(script, server.requests[0], origin)


@pytest.fixture(scope="module")
def sent_by_node(tmp_path_factory):
    """All in one process, since loading the SDKs takes longer than the rest."""
    folder, runs = tmp_path_factory.mktemp("scripts"), {}
    (folder / "node_modules").symlink_to(node_modules())
    with contextlib.ExitStack() as stack:
        for index, (name, case) in enumerate(javascript_cases.CASES.items()):
            server = stack.enter_context(serve(refuse))
            origin = server.url.removesuffix("/v1")
            (folder / f"{index}.mts").write_text(script := case.replace('"URL', f'"{origin}'))
            runs[name] = script, server.requests, origin
        imports = (f'await import("./{index}.mts").catch(console.error);' for index in range(len(runs)))
        (folder / "all.mts").write_text("\n".join(imports))
        ran = subprocess.run(["node", "--import", "tsx", "all.mts"], cwd=folder, capture_output=True, timeout=200)
    return runs, ran.stderr.decode()


@pytest.mark.parametrize("name", javascript_cases.CASES)
def test_javascript(name, sent_by_node):
    runs, errors = sent_by_node
    script, received, origin = runs[name]
    assert received, errors
    assert_same(script, received[0], origin)
