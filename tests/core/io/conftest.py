import pytest

from raolab.core.io.tables import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Save text, bytes or a DataFrame as a file, and read that."""

    def save_and_read(content, **options):
        if not isinstance(content, str | bytes):
            content = content.to_csv(index=False)
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return save_and_read
