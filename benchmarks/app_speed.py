"""The app in Chromium, against the smallest Streamlit app that does the same.

python -m benchmarks.app_speed [stream] [clicks] [launch] [--pages PAGE ...] [--turns N]
"""

import argparse
import contextlib
import io
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import msgspec
from msgspec.structs import replace
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from benchmarks.turns import in_turns
from schemalab import sandbox
from schemalab.history.store import Store
from schemalab.session import examples, stepper
from tests.browser import driver as do
from tests.browser.app_server import free_port, run_app, run_server
from tests.servers import delta, serve, sse
from tests.sessions import new_session, send

CONFIG = Path(__file__).parents[1] / ".streamlit"
PAGES = {"output": "/"} | {name: f"/{name}" for name in ("tools", "doctor", "models", "compare", "learn", "history")}
CONTROLS = ("Stream", "responses", "chat")  # in the sidebar: a switch, and a change of endpoint each way
ONE_BUTTON = """
if st.button("Go"):
    st.session_state["clicks"] = st.session_state.get("clicks", 0) + 1
st.text(st.session_state.get("clicks", 0))
"""
ONE_EDITOR = "from streamlit_ace import st_ace\nst_ace('{}', language='json5')"
WRITE_STREAM = """
import httpx, json
def deltas():
    with httpx.stream("POST", "%s/chat/completions") as response:
        for line in response.iter_lines():
            if line:
                yield json.loads(line[6:])["choices"][0]["delta"].get("content", "")
if st.button("Send"):
    st.write_stream(deltas)
"""
# Each promise gives the clock's reading just after the frame that follows its condition.
AFTER_PAINT = "requestAnimationFrame(() => setTimeout(() => resolve(Date.now())))"
WORD_PAINTED = f"""word => {{ window.painted = new Promise(resolve => new MutationObserver((_, observer) => {{
    if (document.body.textContent.includes(word)) {{ observer.disconnect(); {AFTER_PAINT} }}
}}).observe(document.body, {{subtree: true, childList: true, characterData: true}})) }}"""
# A click is painted by the frame after its last message and its last change to the page, whichever is later.
CLICK_CLOCK = f"""
const note = () => new Promise(resolve => {AFTER_PAINT}).then(time => window.paintedAt = time);
const heard = () => {{ window.heardAt = Date.now(); note(); }};
addEventListener("pointerup", () => window.clickedAt = Date.now(), true);
new MutationObserver(note).observe(document, {{subtree: true, childList: true, characterData: true}});
window.WebSocket = class extends WebSocket {{
    constructor(...parts) {{ super(...parts); this.addEventListener("message", heard); }}
}};
"""
CLICK_IS_OVER = """window.heardAt >= clickedAt && Date.now() - Math.max(heardAt, paintedAt) > 200
    && document.querySelector('[data-test-script-state="notRunning"]')"""


@contextlib.contextmanager
def baseline(script: str, *, tuned: bool = False) -> Iterator[Any]:
    """`tuned` gives it Schema Lab's own Streamlit settings."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "app.py").write_text(f"import streamlit as st\n{script}")
        if tuned:
            shutil.copytree(CONFIG, Path(folder, ".streamlit"))
        port = free_port()
        flags = f"--server.port={port} --server.headless=true --server.address=127.0.0.1 --browser.gatherUsageStats=0"
        with run_server([sys.executable, "-m", "streamlit", "run", "app.py", *flags.split()], port, cwd=folder) as app:
            yield app


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=60_000)  # a first page on a busy machine
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextlib.contextmanager
def tab(browser: Browser) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield context.new_page()


def report(what: str, ours: float, *theirs: float) -> None:
    others = "".join(f"{other:>9.0f} ms {ours / other:5.2f}x" for other in theirs)
    print(f"{what:<36}{ours:>6.0f} ms{others}", file=sys.__stdout__, flush=True)


def stream_lag(browser: Browser, home: Path) -> None:
    ended: list[float] = []

    def respond(request: Any) -> None:
        request.begin()
        pieces = ['{"rows": [', *['{"id": 1,', ' "word":', ' "some ', 'text"}, '] * 500][:1997]
        started = time.monotonic()
        for number, piece in enumerate([*pieces, '{"word":', ' "', f'LAST{len(ended)}"}}]}}']):
            time.sleep(max(0, started + number / 500 - time.monotonic()))
            request.wfile.write(sse(delta(content=piece)))
        ended.append(time.time() * 1000)
        request.wfile.write(sse(delta("stop")))

    def lag(launch: Any) -> float:
        with launch as app, tab(browser) as page:
            page.goto(app.url)
            lags = []
            for _ in range(8):
                do.button(page, "Send").wait_for()
                do.settle(page)
                page.evaluate(WORD_PAINTED, f"LAST{len(ended)}")
                do.button(page, "Send").click()
                lags.append(page.evaluate("window.painted") - ended[-1])
            return median(lags[1:])

    with serve(respond) as server:
        session = new_session(Store.open(home / "history.sqlite3"), server.url, model="m")
        session.workspace.output.schema.text = '{"type": "object"}'
        session.save()
        bare = [lag(baseline(WRITE_STREAM % server.url, tuned=tuned)) for tuned in (True, False)]
        report("last delta to paint", lag(run_app(home)), *bare)


def fill(home: Path) -> None:
    """A 200-field schema with its answer, 20 tool rounds, and 5,000 runs."""
    session = new_session(Store.open(home / "history.sqlite3"), sandbox.ensure_running(), rules="shannon")
    workspace = session.workspace
    fields = {f"field_{number}": {"type": "integer", "multipleOf": 5} for number in range(200)}
    workspace.output.schema.text = json.dumps({"type": "object", "properties": fields, "required": [*fields]}, indent=2)
    send(session, workspace.output)
    while stepper.round_count(workspace.tools) < 20:
        if round_ := stepper.round_in_view(workspace.tools):
            key = stepper.round_key(workspace.tools, round_)
            workspace.tools.messages[key] = "" if round_.reply.calls else "And the weather in Rome?"
        send(session, workspace.tools)
    large = workspace.output
    small = send(session, examples.output("Person"))
    workspace.output = large
    snapshot = msgspec.json.encode(small.snapshot)
    for number in range(5000):
        session.store.add(type(small).of_exchange(replace(small.exchange, id=str(number))), "output", snapshot)
    workspace.server = examples.first_workspace().server
    session.save()


@contextlib.contextmanager
def timed_tab(browser: Browser, launch: Any) -> Iterator[tuple[Page, str]]:
    """A tab that can time clicks, on the app's first page; and the app's address."""
    with launch as app, tab(browser) as page:
        page.add_init_script(CLICK_CLOCK)
        page.goto(app.url)
        yield page, app.url


def control(page: Page, text: str) -> Locator:
    return page.get_by_test_id("stSidebar").get_by_text(text, exact=True)


def click_time(clicked: Locator) -> float:
    clicked.click()
    clicked.page.wait_for_function(CLICK_IS_OVER, polling=50)
    return clicked.page.evaluate("paintedAt - clickedAt")


def click_times(controls: Sequence[Locator], turns: int) -> list[float]:
    """Each control has a median of its own: in a shared one, a quick click would hide a slow one."""
    return [median(times) for times in in_turns([partial(click_time, each) for each in controls], turns, warm_up=2)]


def clicks(browser: Browser, home: Path, pages: Sequence[str], turns: int) -> None:
    fill(home)
    with (
        timed_tab(browser, baseline(ONE_BUTTON, tuned=True)) as (tuned, _),
        timed_tab(browser, baseline(ONE_BUTTON)) as (default, _),
        timed_tab(browser, run_app(home)) as (page, url),
    ):
        bare = [do.button(tuned, "Go"), do.button(default, "Go")]
        for name in pages:
            do.visit(page, url, PAGES[name])
            times = click_times([*bare, *(control(page, text) for text in CONTROLS)], turns)
            for text, taken in zip(CONTROLS, times[2:], strict=True):
                report(f"click to paint, {name}: {text}", taken, *times[:2])


def launch_time(browser: Browser, launch: Any) -> float:
    with tab(browser) as page:
        started = time.monotonic()
        with launch as app:
            page.goto(app.url)
            page.wait_for_function("frames[0]?.document.querySelector('.ace_line')?.textContent")
            return (time.monotonic() - started) * 1000


def launches(browser: Browser, home: Path) -> None:
    measures = [
        lambda: launch_time(browser, run_app(home)),
        lambda: launch_time(browser, baseline(ONE_EDITOR, tuned=True)),
        lambda: launch_time(browser, baseline(ONE_EDITOR)),
    ]
    report("launch to first paint", *map(median, in_turns(measures, 7)))


def read_options(parser: argparse.ArgumentParser, parts: Sequence[str]) -> argparse.Namespace:
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of {', '.join(parts)}; by default, all")
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=list(PAGES), help="where to click")
    parser.add_argument("--turns", type=int, default=7, help="how often each click is timed")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part named {min(unknown)}")
    return options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options = read_options(parser, ("stream", "clicks", "launch"))
    timed_clicks = partial(clicks, pages=options.pages, turns=options.turns)
    work = {"stream": stream_lag, "clicks": timed_clicks, "launch": launches}
    print(f"{'':<36}{'ours':>9}{'bare, our settings':>19}{'bare, defaults':>19}", flush=True)
    with chromium() as browser, contextlib.redirect_stdout(io.StringIO()):  # the servers' logs
        for part in options.parts:
            with tempfile.TemporaryDirectory() as home:
                work[part](browser, Path(home))


if __name__ == "__main__":
    main()
