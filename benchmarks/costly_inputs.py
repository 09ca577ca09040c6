"""What the dearest inputs under the limits cost: processor time, memory, and the longest stall of other threads.

    python -m benchmarks.costly_inputs [CASE or JOB...]

The limits are a shared app's. Each job runs in a forked process, on Linux. A result that ends in ! is a refusal.
"""

import json
import os
import resource
import sys
import threading
import time

import schemalab
from components.shared.views.source import diff
from schemalab import limits, providers, sandbox, wire
from schemalab.client.connection import sandbox_connection
from schemalab.client.job import Client
from schemalab.conversation.task import Output, Task
from schemalab.conversation.turns import Turn
from schemalab.doctor import reception
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.fix import fix
from schemalab.doctor.grid import portability
from schemalab.doctor.request import explain
from schemalab.importers.recognise import tools_from
from schemalab.importers.request_file import read_request_file, remove_keys
from schemalab.importers.schemas import schema_from
from schemalab.lessons import decoding
from schemalab.sandbox import server  # noqa: F401 (loaded before the clock starts)
from schemalab.schema.outline import outline
from schemalab.session import actions, transfer, workspace_file
from schemalab.text import jsontext
from schemalab.text.document import parse
from tests.costly import CASES, REQUESTS
from tests.sessions import new_session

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
    "import": lambda document, _: schema_from(document.text),
    "example": lambda document, _: schema_from(document.text, meant="example"),
    "tools": lambda document, _: tools_from(document.text),
    "diff": lambda document, _: diff(document.text, jsontext.pretty(document.value), ("Before", "After")),
}


def paste(text):
    session = new_session()
    session.workspace.doctor.request = remove_keys(text, session.visitor.keyring)
    session.save()


def open_workspace(text):
    data = json.dumps({"format": workspace_file.FORMAT, "version": 2, "doctor": {"request": text}}).encode()
    transfer.open_contents(new_session(), workspace_file.from_file(data))


REQUEST_JOBS = {
    "paste": paste,
    "explain": lambda text: explain(read_request_file(text), OPENAI),
    "open": lambda text: actions.open_pasted(new_session(), read_request_file(text), "openai"),
    "workspace": open_workspace,
}


def measure(job):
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
        job()
    except schemalab.SchemaLabError:
        ending = "!"
    time.sleep(0.02)
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return f"{seconds:.1f}s/{max(usage.ru_maxrss for usage in usages) >> 10}MB/{max(stalls):.1f}s{ending}"


def main(wanted):
    for job in JOBS:  # imports and rule files are loaded once
        if job not in ("sandbox", "tools"):  # its thread would not survive the fork
            JOBS[job](parse('{"type": "object", "properties": {"a": {"type": "string", "pattern": "^a$"}}}'), "{}")
    limits.share_the_machine()
    cases = CASES | REQUESTS
    for case in [name for name in cases if name in wanted] or cases:
        value, answer = CASES[case]() if case in CASES else (REQUESTS[case](), None)
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        jobs = jobs_on_a_schema(text, json.dumps(answer)) if case in CASES else jobs_on_a_request(text)
        del value, answer
        print(f"{case} ({len(text) // 1000} kB):", end="", flush=True)
        for name, job in jobs.items():
            if name in wanted or (JOBS | REQUEST_JOBS).keys().isdisjoint(wanted):
                report(name, job)
        print()


def jobs_on_a_schema(text, answer):
    return {name: lambda job=job: job(parse(text), answer) for name, job in JOBS.items()}


def jobs_on_a_request(text):
    return {name: lambda job=job: job(text) for name, job in REQUEST_JOBS.items()}


def report(name, job):
    if (child := os.fork()) == 0:
        print(f" {name} {measure(job)}", end="", flush=True)
        os._exit(0)
    if os.waitpid(child, 0)[1]:
        print(f" {name} KILLED", end="", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
