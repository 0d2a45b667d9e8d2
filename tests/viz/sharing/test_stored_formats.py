"""Stored links and workspaces. Once their format is released, never make these files anew."""

from dataclasses import asdict
from pathlib import Path

import pytest

from raolab.core.io.options import ReadOptions
from raolab.viz.pages import PAGES
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.workspace import from_fragment
from raolab.viz.sharing import workspaces
from raolab.viz.sharing.restoring import view_of
from support.shared import complaint, shared

STORED = Path(__file__).parent / "format-1"
LINKS = dict(line.split("#") for line in (STORED / "links.txt").read_text("ascii").split())


def comparable(value):
    if isinstance(value, dict) and "header_row" in value:
        return asdict(ReadOptions(**value))
    if isinstance(value, Source):
        return value.name, value.path.read_bytes()
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [comparable(item) for item in value]
    return pytest.approx(value) if isinstance(value, float) else value


def assert_whole(remote, stored):
    """An unknown field is ignored without a word, so a renamed one would go unnoticed."""
    assert complaint(remote) == ""
    view = view_of(remote.exhibit.page, private=True)
    assert comparable({name: view.get(name, "lost") for name in stored}) == comparable(stored)


@pytest.mark.parametrize("path", [page.path for page in PAGES])
def test_a_stored_link_opens_whole(path):
    assert_whole(shared(path, LINKS[path]), from_fragment(LINKS[path]))


@pytest.mark.parametrize("path", ["data", "textures", "estimate", "mixtures", "segment", "colour"])
def test_a_stored_workspace_opens_whole(path):
    file, remote = STORED / f"{path}.raolab", shared(path)
    remote.upload("open-workspace", (file.name, file.read_bytes()))
    assert_whole(remote, workspaces.unpack(Source(file.name, file))[1])
