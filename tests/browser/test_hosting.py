import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import driver as do
from tests.browser.app_server import free_port, run_app, run_server
from tests.servers import completion, serve

KEY = "the-hosts-own-key-0123"
CONNECTIONS = """
visitor_requests = 1

[[connections]]
name = "Class"
base_url = "{url}"
key_env = "CLASS_KEY"
model = "m"
"""


def offered(page):
    page.get_by_role("combobox", name="Connection").click()
    expect(page.get_by_role("option").first).to_be_visible()
    names = page.get_by_role("option").all_inner_texts()
    page.keyboard.press("Escape")
    return names


def test_visitors_are_kept_apart_and_off_the_disk_and_outlast_their_browser(new_page, tmp_path):
    home, received = tmp_path / "home", []
    with serve(lambda request: request.reply(completion(f"Echo {request.headers['authorization']}"))) as model:
        (tmp_path / "list.toml").write_text(CONNECTIONS.format(url=model.url))
        with run_app(home, "--connections", tmp_path / "list.toml", env={"CLASS_KEY": KEY}) as app:
            visitors_url = app.url.replace("127.0.0.1", "lab.localhost")
            first, second, owner = new_page(), new_page(), new_page()
            first.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
            do.visit(first, visitors_url)
            assert offered(first) == ["Sandbox", "Class"]
            do.choose(first, "Connection", "Class")
            do.fill(first, "User prompt", "A private thought")
            do.send(first)
            expect(do.main_text(first)).to_contain_text("Echo Bearer [hidden]")
            do.settle(first)
            do.send(first)
            expect(do.main_text(first)).to_contain_text("You have used your 1 request")

            lasting = [cookie for cookie in first.context.cookies() if cookie["expires"] > time.time() + 86_400]
            first.context.close()
            back = new_page(storage_state={"cookies": lasting, "origins": []})
            do.visit(back, visitors_url)
            expect(back.get_by_label("User prompt")).to_have_value("A private thought")
            expect(back.get_by_test_id("stSidebarUserContent")).to_contain_text("0 requests left")

            do.visit(second, visitors_url)
            expect(second.get_by_label("User prompt")).not_to_have_value("A private thought")
            do.go_to(second, "History")
            expect(do.main_text(second)).to_contain_text("Nothing has been sent yet")
            assert [path.name for path in home.iterdir()] == ["budgets.sqlite3"]

            do.visit(owner, app.url)
            assert "Custom URL" in offered(owner)
            assert KEY not in app.log()
    assert [request.headers["authorization"] for request in model.requests if request.body] == [f"Bearer {KEY}"]
    assert any(b"Echo" in frame for frame in received)
    assert not any(KEY.encode() in frame for frame in received)


@pytest.mark.parametrize(
    ("flags", "env"), [(["--shared"], {}), ([], {"SCHEMALAB_SHARED": "1"}), (["--host", "0.0.0.0"], {})]
)
def test_each_way_into_shared_mode(page, tmp_path, flags, env):
    with serve(lambda request: request.reply({})) as proxy:
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), proxy.url) | {"no_proxy": ""}
        with run_app(tmp_path, *flags, env=env | proxies) as app:
            do.visit(page, app.url)
            assert offered(page) == ["Sandbox"]
            assert "Shared mode" in app.log()
    assert proxy.requests == [], "the app makes no outside request of its own"


@pytest.mark.slow
@pytest.mark.parametrize("command", [["schemalab"], ["streamlit", "run", Path(__file__).parents[2] / "app.py"]])
def test_a_mistake_in_the_connections_stops_the_start(tmp_path, command):
    (tmp_path / "list.toml").write_text('[[connections]]\nname = "Lab"\nprovider = "llama.cpp"')
    env = {"SCHEMALAB_CONNECTIONS": str(tmp_path / "list.toml"), "STREAMLIT_SERVER_PORT": str(free_port())}
    ended = subprocess.run([sys.executable, "-m", *command], env=os.environ | env, capture_output=True, timeout=120)
    assert (ended.returncode, b"Did you mean 'llamacpp'" in ended.stderr) == (2, True)
    assert b"Traceback" not in ended.stderr


@pytest.mark.slow
def test_the_command_opens_a_browser_on_the_app(tmp_path):
    port, opened = free_port(), tmp_path / "opened"
    os.mkfifo(opened)
    env = {"BROWSER": f"sh -c 'echo $0 > {opened}' %s", "STREAMLIT_SERVER_HEADLESS": "false"}
    with run_server([sys.executable, "-m", "schemalab", "--port", str(port)], port, env) as app:
        assert subprocess.check_output(["cat", opened], text=True, timeout=60).strip() == app.url


@pytest.mark.parametrize(("flags", "is_shared"), [([], False), (["--server.address=0.0.0.0"], True)])
def test_streamlit_run_works_too_from_any_folder(page, tmp_path, flags, is_shared):
    port, script = free_port(), Path(__file__).parents[2] / "app.py"
    command = [sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}", "--server.headless=true"]
    with run_server([*command, *flags], port, cwd=tmp_path) as app:
        do.visit(page, app.url)
        assert (offered(page) == ["Sandbox"]) == is_shared
