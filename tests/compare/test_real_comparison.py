import schemalab

# The property's name is nowhere in a schema-mode prompt, so only enforcement can produce it.
SCHEMA = {
    "type": "object",
    "properties": {"verdict_7": {"enum": ["glad", "cross"]}},
    "required": ["verdict_7"],
    "additionalProperties": False,
}


def test_llama_cpp_enforces_a_schema_on_chat_and_ignores_it_on_responses(real_server_url):
    lab = schemalab.connect(real_server_url, provider="llamacpp", temperature=0.7, max_tokens=40)
    prompt = "How does this person feel? I love it!"
    results = lab.compare(prompt, SCHEMA, endpoints=["chat", "responses"], modes=["prompt", "json_schema"], repeats=2)
    rates = schemalab.pass_rates(results).set_index(["endpoint", "mode"])
    assert (rates["valid"] + rates["invalid"]).tolist() == [2] * 4
    assert (rates.loc[("chat", "json_schema"), "share"], rates.loc[("responses", "json_schema"), "share"]) == (1, 0)
    assert not results["simulated"].any()
    assert results["output_tokens"].gt(0).all()
