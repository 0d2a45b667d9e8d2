"""A name that looks like markup, mathematics, a formula, a gap or a number stays that text."""

import csv
import io
import json
import os
import subprocess
import sys
from xml.sax.saxutils import escape

import pytest

from raolab.viz.runtime.workspace import from_fragment, to_fragment
from support.shared import complaint, link, shared
from support.tables import as_csv, batches

NAMES = ("<b>x</b>", "$a$", "=1+1", "NA", "12")


def in_a_spreadsheet(name):
    return "'=1+1" if name == "=1+1" else name


def cells(remote, button):
    text = remote.download(button)[1].decode("utf-8-sig")
    return {cell for row in csv.reader(io.StringIO(text)) for cell in row}


@pytest.mark.parametrize("name", NAMES)
def test_a_class_a_column_and_a_file_keep_their_names(name):
    table = batches(NAMES, each=4, rows=20).rename(columns={"weight": name})
    author = shared("data")
    author.upload("table", (name, as_csv(table)))
    author.send("explore", "press")
    colleague = shared("data")
    colleague.upload("open-workspace", author.download("save-workspace"))
    assert complaint(colleague) == ""
    for remote in (author, colleague):
        assert name in remote.text().splitlines()
        assert remote.find("band")["options"] == [name, "noise"]
        assert {row[0] for row in remote.rows("classes")} == set(NAMES)
    for button in ("predictions", "parameters"):
        assert cells(author, button) >= set(map(in_a_spreadsheet, NAMES))
    # A link leaves out all that tells of the user's data.
    assert json.dumps(name) not in json.dumps(from_fragment("data", link(author)))


def test_names_cross_a_link():
    view = {name: [name] for name in NAMES}
    fragment = to_fragment(view)
    assert from_fragment("data", fragment) == view
    assert not set(fragment) & set("<>$+/&#% ")


def test_a_saved_figure_spells_each_name_out():
    remote = shared("data")
    remote.upload("table", ("table.csv", as_csv(batches(NAMES, each=4, rows=20))))
    remote.send("explore", "press")
    svg = remote.download("export-svg")[1].decode()
    for name in NAMES:
        # Text is drawn as outlines, after a comment. As mathematics, $a$ would have only one.
        drawn = svg.split(f"<!-- {escape(name)} -->")[1].split("</g>")[0]
        assert drawn.count("<use ") == len(name)
    assert "<b>" not in svg


def test_a_console_with_a_narrow_code_page_gets_every_name(tmp_path):
    table = batches(each=4).rename(columns={"weight": "σ", "noise": "木"})
    (tmp_path / "table.csv").write_bytes(as_csv(table))
    command = [sys.executable, "-m", "raolab.viz", "classify", tmp_path / "table.csv"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert {"σ", "木"} <= set(printed.decode("utf-8"))
