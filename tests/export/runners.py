"""Runs exported code, as a user would."""

import contextlib
import io
import json
import os
import shutil
import subprocess
from functools import cache
from typing import NamedTuple
from unittest import mock

import httpx
import platformdirs

from tests.servers import serve
from tests.shared_data import missing

PACKAGES = ["tsx@4", "typescript@7", "@types/node@20", "ajv@8", "ajv-formats@3"]
PACKAGES += ["zod@4.6", "zod3@npm:zod@3.24", "zod-to-json-schema@3", "openai@6.49", "@anthropic-ai/sdk@1.25"]
PACKAGES += ["@google/genai@2", "ollama@0.6"]


class Outcome(NamedTuple):
    printed: str
    error: str
    warned: str = ""


@cache
def node_modules():
    if not (shutil.which("node") and shutil.which("npm")):
        missing("needs node and npm")
    folder = platformdirs.user_cache_path("schemalab-tests") / "node"
    stamp = folder / "installed.txt"
    if not stamp.exists() or stamp.read_text().split() != PACKAGES:
        folder.mkdir(parents=True, exist_ok=True)
        command = ["npm", "install", "--prefix", folder, "--no-package-lock", "--no-audit", "--no-fund", *PACKAGES]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        stamp.write_text(" ".join(PACKAGES))
    return folder / "node_modules"


def run(format_key, code, folder, **environment):
    if format_key == "curl":
        (folder / "request.sh").write_text(code)
        return run_command(["sh", "request.sh"], folder, **environment)
    if format_key == "typescript":
        (folder / "request.ts").write_text(code)
        if not (folder / "node_modules").exists():
            (folder / "node_modules").symlink_to(node_modules())
        return run_command(["node", "--import", "tsx", "request.ts"], folder, **environment)
    if format_key == "notebook":
        code = "\n".join(cell["source"] for cell in json.loads(code)["cells"] if cell["cell_type"] == "code")
    # In this process, since importing an SDK takes longer than all the rest.
    with (
        mock.patch.dict(os.environ, environment),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        contextlib.redirect_stderr(io.StringIO()) as warned,
    ):
        try:
            exec(compile(code, "request.py", "exec"), {"__name__": "__main__"})
        except Exception as error:
            return Outcome(printed.getvalue(), repr(error))
    return Outcome(printed.getvalue(), "", warned.getvalue())


def run_command(command, folder, **environment):
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=60)
    return Outcome(done.stdout, (done.stderr or done.stdout or "failed") if done.returncode else "", done.stderr)


def proxy(upstream, **headers):
    """A server that keeps each request and passes it on."""

    def forward(handler):
        sent = {"content-type": "application/json", "anthropic-version": "2023-06-01", **headers}
        with httpx.Client(verify=False, trust_env=False) as client:  # plain HTTP on loopback: skip loading certificates
            reply = client.post(upstream.removesuffix("/v1") + handler.path, content=handler.body, headers=sent)
        handler.answered = reply.content
        handler.begin(reply.status_code, reply.headers["content-type"])
        handler.wfile.write(reply.content)

    return serve(forward)
