"""Stored links and workspaces. Once their format is released, never make these files anew."""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pytest

from raolab.core.io.options import ReadOptions
from raolab.viz.pages import PAGES
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.workspace import from_fragment
from raolab.viz.sharing import workspaces
from raolab.viz.sharing.restoring import view_of
from support.shared import complaint, shared
from support.tables import batches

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


@pytest.mark.parametrize("kind", ["sheet", "code page"])
def test_format_1_finds_its_columns_where_the_release_read_them(kind, tmp_path):
    column = "משקל"
    rows, file = batches(each=3, rows=4).rename(columns={"weight": column}), tmp_path / "file"
    if kind == "sheet":
        with pd.ExcelWriter(file, engine="openpyxl") as book:
            rows.to_excel(book, sheet_name="Small", index=False)
            batches(rows=400).to_excel(book, sheet_name="Large", index=False)
    else:
        rows.to_csv(file, index=False, encoding="cp1255")
    manifest = json.loads(zipfile.ZipFile(STORED / "data.raolab").read("workspace.json"))
    manifest["view"] |= {"new table": None, "selected": [], "focus": None}
    manifest["view"]["recipe"]["values"] = [column]
    with zipfile.ZipFile(tmp_path / "old.raolab", "w") as archive:
        archive.writestr("workspace.json", json.dumps(manifest))
        archive.write(file, "files/0")
    remote = shared("data")
    remote.upload("open-workspace", ("old.raolab", (tmp_path / "old.raolab").read_bytes()))
    assert complaint(remote) == ""
    assert view_of(remote.exhibit.page, private=True)["recipe"]["values"] == [column]
