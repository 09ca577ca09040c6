"""The outside samples: requests that providers refused, and requests that llama.cpp answered."""

import json

import pytest

from benchmarks import real_traffic
from tests.doctor.request.bodies import Case, rejections
from tests.shared_data import data_files, data_path, json_lines

MENDED_SINCE = ("vllm-propertynames", "vllm-silent-allof")  # in vLLM 0.36, so only the error makes them more than notes
BEHIND_A_GATEWAY = ("gemini-gateway-unknown-keyword",)  # and not known to be refused by Gemini's own chat endpoint
WRAPPINGS = {
    "without the error": lambda error: "",
    "bare": lambda error: error,
    "raw body": lambda error: json.dumps({"error": {"message": error, "param": None}}, indent=2),
    "SDK exception": lambda error: f"openai.BadRequestError: Error code: 400 - { {'error': {'message': error}} }",
}


@pytest.mark.slow
@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_the_first_finding_is_at_the_culprit_and_the_repair_clears_it(wrapping, subtests):
    for sample in json_lines("rejections.jsonl"):
        with subtests.test(sample["id"]):
            case = Case(sample["provider"], sample["endpoint"], sample["request"])
            error = sample["error"] and WRAPPINGS[wrapping](sample["error"])
            if sample["id"] in MENDED_SINCE + BEHIND_A_GATEWAY and not error:
                first = case.explain().findings[0]
                assert (first.pointer, first.effect) == (sample["culprit"], "note")
                continue
            case.assert_blames(sample["culprit"], error)
            case.assert_repairs(error)


@pytest.mark.parametrize("name", data_files("llama-server/*.request.json"))
def test_only_the_request_that_llama_cpp_refused_has_a_rejection(name):
    path = data_path(name)
    case = Case("llamacpp", path.name.partition("-")[0], json.loads(path.read_text()))
    assert bool(rejections(case.explain().findings)) == ("bad-ref" in name)


def test_llama_cpp_s_own_error_leads_to_the_reference():
    body = json.loads(data_path("llama-server/chat-err-bad-ref.request.json").read_text())
    error = data_path("llama-server/chat-err-bad-ref.response.json").read_text()
    explanation = Case("llamacpp", "chat", body).explain(error)
    assert explanation.recognised
    assert explanation.findings[0].pointer.endswith("/$ref")


@pytest.mark.slow
def test_real_refusals_are_explained():
    row = real_traffic.refusals_explained()
    assert (row.total, len(row.misses)) == (214, 3), row.misses


def test_public_reports_are_located_from_their_logs():
    row = real_traffic.reports_with_log()
    assert (row.total, row.misses) == (24, [])
