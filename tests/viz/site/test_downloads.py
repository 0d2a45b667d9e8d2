"""The runtime is checked and cached, and a failure to get it is said plainly."""

import hashlib

import pytest

from raolab.core.errors import InputError

downloads = pytest.importorskip("raolab.viz.site.downloads")
cache = pytest.importorskip("raolab.viz.site.cache")

PIN = downloads.Pin("npm", "thing", "1.0", hashlib.sha256(b"right").hexdigest())


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """What the registry gives for each request in turn. Text is the tool's complaint."""
    answers = []

    def run(tool, arguments, folder):
        if isinstance(answer := answers.pop(0), str):
            return answer
        (folder / PIN.file).write_bytes(answer)
        return ""

    monkeypatch.setenv("RAOLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(downloads, "run", run)
    return answers


def test_a_file_is_fetched_once_and_again_if_it_is_damaged(registry, tmp_path):
    registry += [b"right", b"right"]
    assert [downloads.download(PIN) for _ in range(2)] == [b"right"] * 2
    assert len(registry) == 1
    (tmp_path / PIN.file).write_bytes(b"righ")
    assert (downloads.download(PIN), registry) == (b"right", [])


@pytest.mark.parametrize(
    ("answer", "message"),
    [(b"wrong", "checksum differs"), ("npm error code ENOTFOUND", "connection.*ENOTFOUND")],
)
def test_another_file_or_none_is_refused_and_not_kept(registry, tmp_path, answer, message):
    registry.append(answer)
    with pytest.raises(InputError, match=message):
        downloads.download(PIN)
    assert not list(tmp_path.iterdir())


def test_what_was_made_is_kept_for_the_same_inputs_only(registry, tmp_path):
    made = iter([b"1", b"2", b"3"])

    def kept(content):
        return cache.kept("kind", {"a": content}, lambda: next(made))

    assert [kept(b"x"), kept(b"x"), kept(b"y")] == [b"1", b"1", b"2"]
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes() + b"!")
    assert kept(b"x") == b"3"
