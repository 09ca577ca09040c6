import pytest

from schemalab.cli.console import read_bytes
from schemalab.errors import SchemaLabError


@pytest.mark.parametrize("size", [1, 200_000])
def test_a_file_is_read_whole_up_to_the_limit_and_refused_past_it(tmp_path, size):
    file = tmp_path / "file"
    data = (bytes(range(251)) * 800)[:size]
    file.write_bytes(data)
    assert read_bytes(str(file), size) == read_bytes(str(file), 10 * size) == data
    with pytest.raises(SchemaLabError, match="larger than the limit"):
        read_bytes(str(file), size - 1)
