import pytest

from termchurn.inputs import decoding, streams


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(params=[1, 3, None])
def any_blocks(request, monkeypatch):
    """Decode and scan a few bytes at a time, so that a block ends at every place."""
    if not (size := request.param):
        return

    def small(blocks):
        return (block[at : at + size] for block in blocks for at in range(0, len(block), size))

    monkeypatch.setattr(decoding, "raw_blocks", lambda file: small(streams.raw_blocks(file)))
    monkeypatch.setattr("termchurn.readers.pieces.SCAN_BYTES", size)
