import pytest


@pytest.fixture
def make_pack(tmp_path):
    """Writes a folder from its files' paths and contents."""

    def make(files, name="pack"):
        (tmp_path / name).mkdir(exist_ok=True)
        for relative, content in files.items():
            path = tmp_path / name / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return make
