"""The sandbox's faults, through Python and the command line."""

import json

import pytest
from click.testing import CliRunner

from schemalab import connect
from schemalab.cli import main
from schemalab.sandbox import FAULT_HEADER
from tests.doctor.replies.judging import CITY, TOOLS, asking
from tests.servers import completion, serve

FAULTS = ["call_as_text", "double_encoded", "answer_in_reasoning", "reasoning_used_limit", "whitespace_loop"]


@pytest.mark.slow
@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages"])
@pytest.mark.parametrize("fault", FAULTS)
def test_an_injected_fault_is_named(fault, endpoint, stream):
    lab = connect(model="Kimi-K3-3BIT-REAP", endpoint=endpoint, stream=stream, headers={FAULT_HEADER: fault})
    prompt = "What is the weather in Oslo?"
    answers = [lab.conversation(prompt, TOOLS).step(), *([] if fault == "call_as_text" else [lab.ask(prompt, CITY)])]
    for verdict in (answer.verdict for answer in answers):
        assert (verdict.valid, verdict.causes[0].rule) == (False, f"reply.{fault.replace('_', '-')}")


def test_send_names_the_cause_in_text_and_in_json(tmp_path):
    (path := tmp_path / "request.json").write_text(json.dumps(asking(tools=TOOLS), indent=2))
    with serve(lambda request: request.reply(completion("[plan_trip(stops=[])]"))) as server:
        command = ["send", str(path), "--base-url", server.url]
        said, printed = (CliRunner().invoke(main, command + more) for more in ([], ["--json"]))
    assert (said.exit_code, printed.exit_code) == (1, 1)
    assert "Cause (reply.call-as-text)" in said.stderr
    [cause] = json.loads(printed.stdout)["verdict"]["causes"]
    assert (cause["rule"], cause["pointer"]) == ("reply.call-as-text", "/tools/1")
    assert cause["line"] > 1
