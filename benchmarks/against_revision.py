"""This tree against a git revision, taking turns in one run.

python -m benchmarks.against_revision REVISION [check] [decoding] [yaml] [launch] [clicks] [--pages PAGE ...]

Both run on this environment's libraries, so install any that only the revision needs.
"""

import argparse
import compileall
import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import app_speed, core_speed
from benchmarks.turns import in_turns
from schemalab.text.yamltext import write_yaml
from tests.browser import driver as do
from tests.browser.app_server import run_app
from tests.servers import serve

HERE = Path(__file__).parents[1]
PARTS = ("check", "decoding", "yaml", "launch", "clicks")
FILL = "import pathlib, sys; from benchmarks.app_speed import fill; fill(pathlib.Path(sys.argv[1]))"
# The reader is private, so it is looked for where either tree keeps it. The first reading loads its library.
READ_YAML = """
import importlib, pathlib, sys, time
home = "schemalab.text.document" if pathlib.Path("schemalab/text/document/read.py").exists() else "schemalab.document"
parse, text = importlib.import_module(home).parse, pathlib.Path(sys.argv[1]).read_text()
parse("a: 1")
started = time.perf_counter()
parse(text)
print((time.perf_counter() - started) * 1000)
"""


@contextlib.contextmanager
def checked_out(revision: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", revision], cwd=HERE, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield Path(folder)


def python(tree: Path, *arguments: object, **options: Any) -> bytes:
    """What Python prints in that tree. Its working folder comes first on the path, before any installed copy."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, check=True, **options).stdout


def command_time(tree: Path, *arguments: object, **options: Any) -> float:
    started = time.perf_counter()
    python(tree, "-m", "schemalab", *arguments, **options)
    return (time.perf_counter() - started) * 1000


def compare(what: str, trees: Sequence[Path], measure: Callable[[Path], float], turns: int, warm_up: int = 1) -> None:
    app_speed.report(what, *map(median, in_turns([partial(measure, tree) for tree in trees], turns, warm_up)))


def schema_of(count: int) -> dict[str, Any]:
    fields = {
        f"field_{number}": {"type": "string", "description": f"What field {number} holds.", "maxLength": 40}
        for number in range(count)
    }
    return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}


def check(trees: Sequence[Path], folder: Path) -> None:
    file = folder / "schema.json"
    file.write_text(json.dumps(schema_of(20), indent=2))
    one_core = partial(os.sched_setaffinity, 0, [min(os.sched_getaffinity(0))])
    compare(
        "check, one file on one core", trees, lambda tree: command_time(tree, "check", file, preexec_fn=one_core), 41
    )


def decoding(trees: Sequence[Path], folder: Path) -> None:
    file, body = folder / "reply.sse", b"".join(core_speed.events(core_speed.DELTAS))
    file.write_bytes(body)
    compare(
        f"replay, {core_speed.DELTAS:,} deltas", trees, lambda tree: command_time(tree, "replay", file, "--json"), 5
    )
    with serve(lambda request: (request.begin(), request.wfile.write(body))) as server:
        arguments, request = ("send", "-", "--json", "--base-url", server.url), json.dumps(core_speed.REQUEST).encode()
        what = f"send, {core_speed.DELTAS:,} deltas"
        compare(what, trees, lambda tree: command_time(tree, *arguments, input=request), 5)


def yaml(trees: Sequence[Path], folder: Path) -> None:
    file = folder / "schema.yaml"
    size = file.write_text(write_yaml(schema_of(9500))) / 1e6
    compare(f"reading {size:.1f} MB of YAML", trees, lambda tree: float(python(tree, "-c", READ_YAML, file)), 3, 0)


def launch(trees: Sequence[Path], folder: Path) -> None:
    with app_speed.chromium() as browser:

        def first_paint(tree: Path) -> float:
            return app_speed.launch_time(browser, run_app(folder / tree.name, cwd=tree))

        compare("launch to first paint", trees, first_paint, 7)


def clicks(trees: Sequence[Path], folder: Path, pages: Sequence[str], turns: int) -> None:
    """Each tree fills its own data folder, since the older one may not read the newer one's."""
    with app_speed.chromium() as browser, contextlib.ExitStack() as stack:
        tabs = []
        for tree in trees:
            home = Path(tempfile.mkdtemp(dir=folder))
            python(tree, "-c", FILL, home)
            tabs.append(stack.enter_context(app_speed.timed_tab(browser, run_app(home, cwd=tree))))
        for name in pages:
            for page, url in tabs:
                do.visit(page, url, app_speed.PAGES[name])
            controls = [app_speed.control(page, text) for text in app_speed.CONTROLS for page, _ in tabs]
            times = app_speed.click_times(controls, turns)
            for text, ours, theirs in zip(app_speed.CONTROLS, times[::2], times[1::2], strict=True):
                app_speed.report(f"click to paint, {name}: {text}", ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("revision")
    options = app_speed.read_options(parser, PARTS)
    work = {
        "check": check,
        "decoding": decoding,
        "yaml": yaml,
        "launch": launch,
        "clicks": partial(clicks, pages=options.pages, turns=options.turns),
    }
    print(f"{'':<36}{'this tree':>9}{options.revision:>19}", flush=True)
    with checked_out(options.revision) as other, contextlib.redirect_stdout(io.StringIO()):  # the servers' logs
        for tree in (HERE, other):
            for package in ("schemalab", "components"):
                compileall.compile_dir(tree / package, quiet=1)  # as an install does
        for part in options.parts:
            with tempfile.TemporaryDirectory() as folder:
                work[part]((HERE, other), Path(folder))


if __name__ == "__main__":
    main()
