import os
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from schemalab import providers
from tests.browser.app_server import free_port, moved_to, run_app, run_server
from tests.shared_data import missing

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Per module, because Playwright keeps an event loop running that other tests must not find."""
    path = os.environ.get("SCHEMALAB_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        missing("needs Chromium on PATH, or its path in SCHEMALAB_CHROMIUM")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def new_page(browser):
    """Each call is another visitor, with cookies of their own."""
    contexts = []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options}))
        contexts[-1].set_default_timeout(30_000)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def app_process(tmp_path_factory):
    port = free_port()
    command = [sys.executable, "-m", "tests.browser.movable_app", "--no-browser", "--port", str(port)]
    env = {provider.key_env: "" for provider in providers.everyone() if provider.key_env}
    env["SCHEMALAB_HOME"] = str(tmp_path_factory.mktemp("home"))
    with run_server(command, port, env, cwd=Path(__file__).parents[2]) as server:
        yield server


@pytest.fixture
def app(app_process, tmp_path):
    """An app with an empty data folder. Its process is shared: to restart one or give it flags, use `run_app`."""
    with moved_to(app_process, tmp_path / "home") as server:
        yield server


@pytest.fixture
def cold_app(tmp_path):
    """An app that has served nobody yet."""
    with run_app(tmp_path / "home") as server:
        yield server
