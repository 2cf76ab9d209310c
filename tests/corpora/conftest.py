import pytest

import corpora


@pytest.fixture
def save(tmp_path):
    """Write a file, text as UTF-8, and give its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def pairs():
    """Read sources as (label, text) pairs."""

    def pairs(*sources, **options):
        texts, labels = corpora.read(*sources, **options).load()
        return list(zip(labels, texts, strict=True))

    return pairs


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("corpora.document.SHARD_BYTES", 256)
    for module in ("stream", "detection", "formats.jsons"):
        monkeypatch.setattr(f"corpora.{module}.HEAD_BYTES", 256)
