"""From the sandbox to a real model, and back to it another day."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.browser.app_server import run_app
from tests.local_programs import vllm

CAVEAT = "so do not trust them"


def connection(page):
    return page.get_by_role("combobox", name="Connection").first


def test_the_sandbox_owns_up_and_the_real_servers_are_found(page, tmp_path, real_server_url, real_ollama_url):
    llama, ollama = (urlsplit(url).port for url in (real_server_url, real_ollama_url))
    env = {"SCHEMALAB_LOCAL_PORTS": f"{ollama},{llama}", "GROQ_API_KEY": "not-sent-anywhere"}
    with run_app(tmp_path / "home", env=env) as app:
        do.visit(page, app.url)
        do.send(page)
        expect(do.verdict(page)).to_contain_text("Valid")
        do.settle(page)
        expect(do.main_text(page)).not_to_contain_text(CAVEAT)
        do.fill(page, "User prompt", "Best regards, Priya")
        do.send(page)
        expect(do.main_text(page)).to_contain_text(CAVEAT)
        expect(do.button(page, "Use Groq")).to_be_visible()

        do.main_text(page).get_by_role("button", name="Find local servers").click()
        found = page.get_by_role("dialog")
        expect(found).to_contain_text(f"Connected: Ollama on port {ollama}, with the model smollm2-360m:latest")
        expect(found).to_contain_text(f"llama.cpp on port {llama}")
        do.click(page, "Use")
        expect(do.main_text(page)).to_contain_text(f"Connected: llama.cpp on port {llama}, with the model smollm2-360m")
        expect(connection(page)).to_have_value("llama.cpp")
        connection(page).click()
        expect(page.get_by_role("option", name="Groq · ready")).to_be_attached()


def test_with_no_server_it_shows_two_commands(app, page):
    do.visit(page, app.url)
    do.click(page, "Find local servers")
    for words in ("No model server answered", "ollama run", "llama-server -hf"):
        expect(page.get_by_role("dialog")).to_contain_text(words)
    page.keyboard.press("Escape")
    do.click(page, "Lost rules")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_connection_comes_back_after_the_sandbox_and_a_reload(app, page):
    url = page.get_by_label("Base URL", exact=True)
    with vllm(models=("first", "second")) as server:
        do.visit(page, app.url)
        do.connect(page, server.url)
        do.choose(page, "Model", "second")
        do.click(page, "Remember")
        page.get_by_label("Connection name").fill("Work")
        do.click(page, "Save")
        expect(connection(page)).to_have_value("★ Work")
        do.choose(page, "Model", "first")
        expect(do.button(page, "Update Work")).to_be_visible()
        do.choose(page, "Connection", "Sandbox")

        do.visit(page, app.url)
        do.choose(page, "Connection", "Custom URL")
        expect(url).to_have_value(server.url)
        do.choose(page, "Connection", "★ Work")
        expect(page.get_by_role("combobox", name="Model")).to_have_value("second")
        do.click(page, "Edit")
        page.get_by_label("Connection name").fill("Office")
        page.keyboard.press("Control+Enter")
        expect(connection(page)).to_have_value("★ Office")
        do.click(page, "Edit")
        do.click(page, "Forget")
        expect(connection(page)).to_have_value("Custom URL")
    assert {request.command for request in server.requests} == {"GET"}
