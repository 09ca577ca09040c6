from schemalab.text.plural import count


def test_only_one_is_singular():
    said = [count(number, "more character") for number in (0, 1, 2, 1001)]
    assert said == ["0 more characters", "1 more character", "2 more characters", "1,001 more characters"]


def test_a_final_y_changes_only_after_a_consonant():
    assert [count(2, noun) for noun in ("property", "key")] == ["2 properties", "2 keys"]
