"""The growth of `check` and `fix` with ten times the schema.

python -m benchmarks.check_growth [--repeats N]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from click.testing import CliRunner

from benchmarks.turns import in_turns
from schemalab import cli

FIELDS = 1000
GROWING = ["check", "check --provider openai", "fix", "fix --provider openai", "fix --as tool --model shannon-2-pro"]


class Cost(NamedTuple):
    wall: float
    cpu: float


def run(command, files, folder):
    """One whole process, with bytecode cached as after an ordinary install."""
    program, *options = command.split()
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    arguments = [Path(sys.executable).with_name(program), *options, *files]
    start = time.perf_counter()
    process = subprocess.Popen(arguments, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command} ended with status {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def costs_of(runs, folder, repeats):
    return in_turns([partial(run, *each, folder) for each in runs], repeats, warm_up=1)


def typical(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def schema_of(count):
    kinds = [
        lambda number: {"type": "integer", "exclusiveMinimum": number, "multipleOf": 5},
        lambda number: {"$ref": f"#/$defs/D{number}", "description": "A part."},
        lambda number: {"oneOf": [{"const": f"value {number}"}, {"type": "array", "items": {}}]},
        lambda number: {"type": "object", "additionalProperties": {"type": "string", "format": "uri"}},
        lambda number: {"allOf": [{"properties": {"a": {"type": "string"}}}, {"required": ["a"]}]},
    ]
    fields = {f"field_{number}": kinds[number % len(kinds)](number) for number in range(count)}
    part = {"type": "object", "properties": {"name": {"type": "string"}}}
    return {"type": "object", "properties": fields, "$defs": {f"D{number}": part for number in range(1, count, 5)}}


def growth(folder, repeats):
    files = [folder / f"fields-{count}.json" for count in (1, FIELDS, 10 * FIELDS)]
    for file, count in zip(files, (1, FIELDS, 10 * FIELDS), strict=True):
        file.write_text(json.dumps(schema_of(count), indent=1))
    print(f"{10 * FIELDS:,} fields against {FIELDS:,} (target: at most 12)")
    for command in GROWING:
        costs = costs_of([(f"schemalab {command}", [file]) for file in files], folder, repeats)
        idle, small, large = (typical(each) for each in costs)
        _, less, more = (peak_memory(command, file) for file in files)
        whole = f"wall {large.wall / small.wall:.1f}, CPU {large.cpu / small.cpu:.1f}"
        net = f"CPU without the start {(large.cpu - idle.cpu) / (small.cpu - idle.cpu):.1f}"
        print(f"  {command}: {whole}, {net}, memory {more / less:.1f} ({large.cpu:.2f} s, {more >> 20} MB)", flush=True)


def peak_memory(command, file):
    """Of Python's heap, in this process: a whole process's is mostly that of its imports."""
    tracemalloc.start()
    CliRunner().invoke(cli.main, [*command.split(), str(file)], catch_exceptions=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=11, help="the runs of each command")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder), options.repeats)


if __name__ == "__main__":
    main()
