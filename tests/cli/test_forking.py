"""Each case has a process of its own, since the test runner has threads and should not be forked."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are used on Linux only")

START = """
import multiprocessing, os, signal, time
from schemalab.cli.forking import MAX_ITEMS, forked_map
main, everyone = os.getpid(), multiprocessing.Barrier(3)
"""


def run(code):
    """Returns only once no process holds the output open."""
    return subprocess.run([sys.executable, "-c", START + code], capture_output=True, text=True, timeout=60, check=False)


def test_all_cores_work_and_large_results_come_in_order():
    result = run("""
def work(number):
    if number < 3:
        everyone.wait()
    return str(number) * 10_000, os.getpid()
texts, workers = zip(*forked_map(work, range(MAX_ITEMS), 3))
print(texts == tuple(str(number) * 10_000 for number in range(MAX_ITEMS)), len(set(workers)), forked_map(work, [], 3))
""")
    assert (result.stdout, result.stderr) == ("True 3 []\n", "")


def test_a_worker_that_dies_is_an_error_and_not_a_gap():
    result = run("""
def work(_):
    everyone.wait()
    if os.getpid() != main:
        os.kill(os.getpid(), signal.SIGKILL)
forked_map(work, range(3), 3)
""")
    assert result.stderr.endswith("SchemaLabError: A worker process ended before its work was done.\n")


@pytest.mark.parametrize(("ending", "busy_for"), [("SIGKILL", 0), ("SIGINT", 600)])
def test_no_worker_outlives_the_command(ending, busy_for):
    result = run(f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
def work(_):
    everyone.wait()
    if os.getpid() == main:
        os.kill(main, signal.{ending})
    time.sleep({busy_for})
    return "more than a pipe holds" * 100_000
try:
    forked_map(work, range(3), 3)
except KeyboardInterrupt:
    raise SystemExit(1)
""")
    assert result.returncode != 0
    assert result.stderr == ""
