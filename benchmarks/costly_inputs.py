"""What the dearest inputs under the limits cost: processor time, memory, and the longest stall of other threads.

    python -m benchmarks.costly_inputs [CASE or JOB...]

Each job runs in a forked process, on Linux. A result that ends in ! is a refusal.
"""

import json
import os
import resource
import sys
import threading
import time

import schemalab
from schemalab import providers, sandbox, wire
from schemalab.client.connection import sandbox_connection
from schemalab.client.job import Client
from schemalab.conversation.task import Output, Task
from schemalab.conversation.turns import Turn
from schemalab.doctor import reception
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.fix import fix
from schemalab.doctor.grid import portability
from schemalab.lessons import decoding
from schemalab.sandbox import server  # noqa: F401 (loaded before the clock starts)
from schemalab.schema.outline import outline
from schemalab.text.document import parse
from tests.costly import CASES

OPENAI, SHANNON = providers.target("openai"), providers.target("shannon")
MOST_SECONDS, MOST_BYTES = 12, 1500 << 20


def witnesses(document, _answer):
    seen = reception.reception(document, SHANNON, "output", True)
    seen.witnesses(diagnose(document, SHANNON).findings, 50)


def ask_the_sandbox(document, _answer):
    task = Task((Turn.say("user", "Describe Ada."),), Output("json_schema", document.value))
    exchange = Client(sandbox_connection(sandbox.ensure_running())).send(wire.encode(task, SHANNON).request)
    if exchange.status != 200:
        raise schemalab.SchemaLabError(exchange.status)


def judge(document, answer):
    if (verdict := schemalab.validate(document.text, answer)).kind == "unchecked":
        raise schemalab.SchemaLabError(verdict.detail)


JOBS = {
    "check": lambda document, _: diagnose(document, OPENAI),
    "verdict": judge,
    "fix": lambda document, _: fix(document, OPENAI),
    "witnesses": witnesses,
    "grid": lambda document, _: portability(document),
    "outline": lambda document, _: outline(document.value),
    "sandbox": ask_the_sandbox,
    "decoding": lambda document, _: decoding.Grammar(document.value, decoding.byte_vocabulary()).after(""),
}


def measure(job, text, answer):
    """Another thread notes the most processor time that passes between two of its turns."""
    stalls = [0.0]

    def watch():
        while True:
            before = time.process_time()
            time.sleep(0.005)
            stalls.append(time.process_time() - before)

    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=watch, daemon=True).start()
    ending = ""
    try:
        JOBS[job](parse(text), answer)
    except schemalab.SchemaLabError:
        ending = "!"
    time.sleep(0.02)
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return f"{seconds:.1f}s/{max(usage.ru_maxrss for usage in usages) >> 10}MB/{max(stalls):.1f}s{ending}"


def main(wanted):
    for job in JOBS:  # imports and rule files are loaded once
        if job != "sandbox":  # its thread would not survive the fork
            JOBS[job](parse('{"type": "object", "properties": {"a": {"type": "string", "pattern": "^a$"}}}'), "{}")
    for case in [name for name in CASES if name in wanted] or CASES:
        schema, answer = CASES[case]()
        text = schema if isinstance(schema, str) else json.dumps(schema, separators=(",", ":"))
        print(f"{case} ({len(text) // 1000} kB):", end="", flush=True)
        for job in [name for name in JOBS if name in wanted] or JOBS:
            if (child := os.fork()) == 0:
                print(f" {job} {measure(job, text, json.dumps(answer))}", end="", flush=True)
                os._exit(0)
            if os.waitpid(child, 0)[1]:
                print(f" {job} KILLED", end="", flush=True)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
