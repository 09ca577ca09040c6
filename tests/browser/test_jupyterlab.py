import secrets
import sys
import threading
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect

from tests.browser.app_server import free_port, run_server
from tests.servers import delta, serve, sse

HOSTILE = "<img src=x> $ref and $defs"
CELLS = """
import schemalab
schemalab.connect(URL).ask("Hi")
# %%
def get_weather(city: str) -> dict:
    "Get the current weather in a city."
    return {"temperature": 18}

schemalab.connect().conversation("What is the weather in Paris and Rome?", [get_weather]).widget()
# %%
schemalab.connect(URL).conversation("Hello").widget()
"""


@contextmanager
def jupyterlab(folder):
    """The notebook's URL. Nothing is read from or written to the developer's own Jupyter folders."""
    port, token = free_port(), secrets.token_hex(16)
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {name: str(folder / f".{name}") for name in homes} | {"JUPYTER_TOKEN": token}
    with run_server(command, port, environment, folder) as server:
        try:
            yield f"{server.url}/doc/tree/lab.ipynb?token={token}"
        finally:
            server.process.terminate()  # unlike a kill, this ends the kernel too
            server.process.wait(30)


def run_all(page, url):
    page.goto(url, timeout=90_000)
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle", timeout=90_000)
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")


def write_notebook(folder, source):
    cells = [nbformat.v4.new_code_cell(text.strip()) for text in source.split("# %%")]
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "lab.ipynb")


def test_streaming_and_the_stepper_in_jupyterlab(new_page, tmp_path):
    page, seen = new_page(viewport={"width": 1100, "height": 1500}), threading.Event()

    def respond(handler):
        handler.begin()
        handler.wfile.write(sse(delta(content=HOSTILE)))
        if len(handler.server.requests) > 1:
            handler.await_hang_up(60)
        elif seen.wait(120):
            handler.wfile.write(sse(delta("stop", content=", at last"), "[DONE]"))

    with serve(respond) as model, jupyterlab(tmp_path) as url:
        write_notebook(tmp_path, CELLS.replace("URL", repr(model.url)))
        run_all(page, url)
        asked, stepper, stuck = (page.locator(".jp-Cell-outputArea").nth(index) for index in range(3))
        expect(asked).to_contain_text(HOSTILE, timeout=60_000)
        seen.set()
        expect(asked).to_contain_text(f"{HOSTILE}, at last")

        stepper.get_by_role("button", name="Next round").click()
        expect(stepper.locator("textarea")).to_have_count(2)
        stepper.get_by_role("button", name="Run function").first.click()
        expect(stepper.locator("textarea").first).to_have_value('{"temperature":18}')
        stepper.locator("textarea").first.fill('{"temperature": -40}')
        stepper.locator("textarea").last.fill(HOSTILE)
        stepper.get_by_label("Send as a failure").last.check()
        page.screenshot(path=tmp_path / "stepper.png")
        stepper.get_by_role("button", name="Next round").click()
        expect(stepper).to_contain_text("Round 2")
        expect(stepper).to_contain_text("temperature -40")
        expect(stepper).to_contain_text(f"for Rome failed ({HOSTILE})")

        stuck.get_by_role("button", name="Next round").dblclick()
        expect(stuck).to_contain_text(HOSTILE)
        stuck.get_by_role("button", name="Stop").click()
        expect(stuck).to_contain_text("Interrupted")
        assert model.hung_up.wait(30)
        assert len(model.requests) == 2
        expect(page.locator(".jp-Cell-outputArea").locator("img, mjx-container")).to_have_count(0)
