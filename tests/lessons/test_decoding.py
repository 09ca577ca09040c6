import json
import sys
from random import Random

import huggingface_hub
import jsonschema
import pytest

from schemalab import providers
from schemalab.doctor.received import receive
from schemalab.errors import SchemaLabError
from schemalab.lessons.decoding import MAX_ANSWER, Grammar, byte_vocabulary, load_vocabulary, respaced
from tests.servers import serve

ORDER = {
    "type": "object",
    "properties": {
        "size": {"enum": ["small", "large"]},
        "cups": {"type": "integer", "minimum": 2, "maximum": 8, "multipleOf": 2},
    },
    "required": ["size", "cups"],
    "additionalProperties": False,
}
BEFORE_CUPS = '{"size": "large", "cups": '


def after(schema, text):
    return Grammar(schema, byte_vocabulary()).after(text)


def allowed(schema, text):
    return "".join(map(chr, sorted(after(schema, text).allowed)))


def test_what_is_forced_and_what_is_chosen():
    assert len(byte_vocabulary().pieces) == 256
    assert (after(ORDER, "").forced, allowed(ORDER, "")) == ('{"size": "', "{")
    assert (after(ORDER, '{"size": "').forced, allowed(ORDER, '{"size": "')) == ("", "ls")
    whole = after(ORDER, BEFORE_CUPS + "4}")
    assert [piece.text for piece in whole.pieces if not piece.forced] == ["l", "4"]
    assert (whole.may_end, whole.allowed, whole.refused) == (True, frozenset(), "")


def test_a_dropped_keyword_opens_the_mask():
    received = receive(ORDER, providers.target("shannon", "shannon-3", "chat")).enforced
    assert (allowed(ORDER, BEFORE_CUPS), allowed(received, BEFORE_CUPS)) == ("2468", "2345678")
    assert (allowed(ORDER, BEFORE_CUPS + "4"), allowed(received, BEFORE_CUPS + "4")) == ("}", ",}")


@pytest.mark.parametrize(("legal", "refused"), [("", "Sure!"), (BEFORE_CUPS, "3}"), (BEFORE_CUPS + "4}", " Enjoy")])
def test_masked_text_is_set_apart_and_the_mask_is_that_of_the_place_before_it(legal, refused):
    position = after(ORDER, legal + refused)
    assert (position.text, position.refused, position.allowed) == (legal, refused, after(ORDER, legal).allowed)


def test_other_spacing_can_be_changed_to_that_of_the_mask():
    assert not after(ORDER, respaced(' { "size":"large" ,\t"cups" :4 } ')).refused
    assert respaced('["a ,b:\\" c","d  ,') == '["a ,b:\\" c", "d  ,'


def test_a_character_of_several_bytes_is_one_piece():
    assert [piece.text for piece in after({"enum": ["é😀"]}, '"é😀').pieces] == ['"', "é", "😀"]
    assert after({"enum": ["é"]}, '"è').refused == "è"
    assert after({"enum": ["é", "è"]}, '"').forced == ""


def test_any_walk_under_the_mask_ends_in_a_valid_answer():
    tags = {"type": "array", "items": {"type": "string", "pattern": "^[a-c]{1,3}$"}, "maxItems": 2}
    schema = {"anyOf": [ORDER, tags, {"type": "integer", "exclusiveMinimum": -20, "maximum": 300}]}
    grammar = Grammar(schema, byte_vocabulary())
    for seed in range(40):
        rng, text = Random(seed), ""
        while not (position := grammar.after(text)).may_end:
            text += position.forced or chr(rng.choice(sorted(position.allowed)))
        jsonschema.validate(json.loads(text), schema)


def test_a_keyword_that_the_engine_lacks_is_named_and_the_rest_applies():
    grammar = Grammar({"type": "array", "uniqueItems": True}, byte_vocabulary())
    assert "uniqueItems" in grammar.left_out[0]
    assert grammar.after("").forced == "["


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"$ref": "#/$defs/Missing"}, "/$defs/Missing"),
        ({"type": "strng"}, "strng"),
        (False, "Unsatisfiable"),
        ({"$ref": "#"}, "nothing at all can come next"),
    ],
)
def test_a_schema_that_gives_no_mask_is_refused_with_the_cause(schema, cause):
    with pytest.raises(SchemaLabError, match="cannot follow the schema") as caught:
        after(schema, "")
    assert cause in str(caught.value)


def test_a_schema_that_would_exhaust_memory_is_refused_and_we_live():
    def level(number):
        below = {"$ref": f"#/$defs/d{number + 1}", "type": "object"}
        return {"type": "object", "properties": dict.fromkeys("abc", below)}

    definitions = {f"d{number}": level(number) for number in range(30)} | {"d30": {"type": "object"}}
    with pytest.raises(SchemaLabError, match="more than the engine can hold"):
        after({"$ref": "#/$defs/d0", "$defs": definitions}, "")


def test_no_reference_is_fetched():
    with serve(lambda request: request.reply({"type": "string"})) as server, pytest.raises(SchemaLabError):
        after({"$ref": f"{server.url}/schema.json"}, "")
    assert server.requests == []


def test_an_answer_past_the_limit_is_refused():
    with pytest.raises(SchemaLabError, match="limit of 2,000"):
        after({}, " " * (MAX_ANSWER + 1))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A folder stands in for Hugging Face."""

    def download(name, file):
        if not (tmp_path / name).exists():
            raise OSError("404 Not Found")
        return tmp_path / name

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    yield tmp_path
    load_vocabulary.cache_clear()


def test_a_real_tokenizer_gives_tokens(hub):
    tokens = [*map(chr, range(33, 127)), "Ġ", "la", "lar", "larg", "large"]
    merges = [["l", "a"], ["la", "r"], ["lar", "g"], ["larg", "e"]]
    on_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    tokenizer = {
        "model": {"type": "BPE", "vocab": {token: index for index, token in enumerate(tokens)}, "merges": merges},
        "added_tokens": [{"id": len(tokens), "content": "<|endoftext|>", "special": True, **flags}],
        "pre_tokenizer": on_bytes,
        "decoder": on_bytes,
    }
    (hub / "tiny").write_text(json.dumps(tokenizer))
    grammar = Grammar(ORDER, vocabulary := load_vocabulary("tiny"))
    assert len(vocabulary.pieces) == len(tokens)
    offered = {vocabulary.readable[token] for token in grammar.after('{"size": "').allowed}
    assert offered == {"s", "l", "la", "lar", "larg", "large"}
    assert [piece.text for piece in grammar.after(BEFORE_CUPS).pieces if not piece.forced] == ["large"]


@pytest.mark.parametrize(("content", "message"), [(None, "404"), ("<html>", "not JSON"), ("{}", "cannot be used")])
def test_a_tokenizer_that_cannot_be_had(hub, content, message):
    if content:
        (hub / "model").write_text(content)
    with pytest.raises(SchemaLabError, match=message):
        load_vocabulary("model")


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(SchemaLabError, match="tokenizers extra"):
        load_vocabulary("model")
