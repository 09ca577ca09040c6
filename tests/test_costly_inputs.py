"""Dear inputs get a right answer or a refusal, in a process with capped memory and processor time."""

import itertools
import json
import time

import pytest

from schemalab import limits, providers
from schemalab.doctor.fix import fix
from schemalab.doctor.grid import portability
from schemalab.schema import patterns, worktime
from schemalab.schema.isolation import isolated
from schemalab.schema.validation import Validator
from schemalab.text.document import DocumentError, parse, parse_request
from schemalab.verdict.answers import judge_value
from tests.costly import CASES, unicode_patterns
from tests.shared_data import json_lines
from tests.test_limits import capped

JUDGE = """
import json, sys, schemalab
from schemalab import limits
limits.share_the_machine()
limits.VALUES = 400_000
schema, answer = json.load(sys.stdin)
verdict = schemalab.validate(json.dumps(schema, separators=(",", ":")), json.dumps(answer))
print(json.dumps([verdict.kind, verdict.detail, [[p.pointer, p.schema_pointer, p.message] for p in verdict.problems]]))
"""


def judged(schema, answer):
    ended = capped("-c", JUDGE, given=json.dumps([schema, answer]).encode())
    assert ended.stderr == b""
    return json.loads(ended.stdout)


def test_hundreds_of_unicode_patterns_are_checked_rightly_and_quoted_as_written():
    schema, _ = unicode_patterns()
    answer = {f"f{n}": f"Zoë 李{n}" for n in range(200)}
    assert judged(schema, answer)[0] == "valid"
    _, _, problems = judged(schema, answer | {"f3": "é" * 101 + "3", "f7": "Zoë_7"})
    assert [problem[:2] for problem in problems] == [[f"/f{n}", f"/properties/f{n}/pattern"] for n in (3, 7)]
    assert problems[1][2] == r'"Zoë_7" does not match "^[\p{L} ]{1,100}7$"'


def test_so_are_patterns_for_keys():
    schema = {"patternProperties": {rf"^\p{{L}}{{1,100}}{n}$": {"const": n} for n in range(200)}}
    assert [each[:2] for each in judged(schema, {"é7": 7, "é8": 0})[2]] == [
        ["/é8", r"/patternProperties/^\p{L}{1,100}8$/const"]
    ]


@pytest.mark.parametrize(
    "pattern",
    [r"^\p{L}{2,3}$", r"\P{L}{2}é", r"^(\p{Lu}\p{Ll}|1){2,}?$", r"^(?:[\p{L}\d]{1,2} ){2}$", r"^(\p{L}){2}\1"],
)
def test_a_counted_loop_matches_what_the_pattern_does(pattern):
    looped = patterns.with_counted_loops(pattern)
    texts = ["", "é", "éa", "éaa", "éaaa", "12é", "ÉaBé", "Éa1", "a1 é ", "a1 ٣ ", "ab\n"]
    written, respelt = (list(map(Validator({"pattern": each}).accepts, texts)) for each in (pattern, looped))
    assert (looped != pattern, any(written), respelt) == (True, True, written)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "kinds"),
    [
        ("lookahead", {"unchecked"}),
        ("many-patterns", {"invalid", "unchecked"}),
        ("huge-enum", {"invalid"}),
        ("all-missing", {"invalid"}),
        ("fan-over-items", {"valid", "unchecked"}),
    ],
)
def test_a_dear_answer_gets_a_true_verdict_or_a_stated_limit(case, kinds):
    kind, detail, _ = judged(*CASES[case]())
    assert kind in kinds
    assert ("limit of 2 seconds" in detail) == (kind == "unchecked")


def test_an_answer_on_which_a_pattern_gives_up_is_not_called_invalid():
    kind, detail, _ = judged(*CASES["backtracking"]())
    assert (kind, "backtracks too much" in detail) == ("unchecked", True)


@pytest.mark.parametrize(("function", "argument"), [(bytearray, 2 * limits.WORK_BYTES), (sum, range(10**12))])
def test_another_process_is_held_to_both_limits(shared_machine, monkeypatch, function, argument):
    monkeypatch.setattr(limits, "WORK_SECONDS", 1)
    with pytest.raises(worktime.TooCostlyError):
        isolated(function, argument)


def test_waiting_is_not_counted(shared_machine, monkeypatch):
    monkeypatch.setattr(limits, "WORK_SECONDS", 0.1)
    with worktime.limited():
        time.sleep(0.2)
        assert worktime.left() > 0


@pytest.mark.parametrize("job", [portability, lambda document: fix(document, providers.target("openai"))])
def test_a_slow_machine_gives_up_a_job_only_where_visitors_share_it(monkeypatch, job):
    document = parse(json.dumps(unicode_patterns(2)[0]))
    monkeypatch.setattr(time, "thread_time", itertools.count(step=60).__next__)
    assert job(document)
    limits.share_the_machine()
    with pytest.raises(worktime.TooCostlyError):
        job(document)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[" + "0," * limits.VALUES + "0]", "more values"),
        ("{a: [" + "0," * limits.LOOSE_VALUES + "]}", "more values"),
        ("a: [" + "0," * limits.LOOSE_VALUES + "0]", "more values"),
        (json.dumps({"k" * 50_000: [0] * 1000}), "paths"),
    ],
    ids=["json", "json5", "yaml", "long keys"],
)
def test_a_document_that_multiplies_is_refused(text, words):
    with pytest.raises(DocumentError, match=words):
        parse(text)


def test_a_shared_machine_takes_less_than_ones_own():
    request = json.dumps({"messages": [{"role": "user", "content": "Hi"}] * 20_000})
    schema = json.dumps({"enum": list(range(25_000))})
    assert parse_request(request)
    assert parse(schema)
    limits.share_the_machine()
    with pytest.raises(DocumentError, match="limit of 20,000"):
        parse(schema)
    with pytest.raises(DocumentError, match="limit of 40,000"):
        parse_request(request)


def test_commas_in_text_are_not_values():
    assert len(parse(json.dumps(["it's," * 10, "," * 2 * limits.VALUES])).value) == 2


@pytest.mark.slow
def test_no_real_schema_is_refused_for_its_cost():
    documents = [parse(json.dumps(row["schema"])) for row in json_lines("schemas.jsonl")]
    for document in documents:
        assert "limit" not in judge_value(document.value, {}).detail
    assert portability(max(documents, key=lambda document: len(document.text))).cells
