import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.app_server import run_app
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


@pytest.fixture
def app(tmp_path):
    """A cold app with an empty data folder."""
    with run_app(tmp_path / "home") as server:
        yield server
