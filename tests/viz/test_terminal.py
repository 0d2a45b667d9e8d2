import io
import os
import subprocess
import sys
from itertools import count

import pytest
from PIL import Image

from raolab.assets import ROOT
from raolab.viz.cli import main
from raolab.viz.terminal import last_with_progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_bar_shows_the_time_until_it_has_a_share(monkeypatch):
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    monkeypatch.setattr("tqdm.std.time", count().__next__)
    assert last_with_progress("Work", [None, None, 0.5, None, 0.75], lambda x: x) == 0.75
    lines = screen.getvalue().split("\r")
    assert len({line for line in lines if line.startswith("Work… 00:")}) == 2
    assert [line[:9] for line in lines if "%" in line] == ["Work  50%", "Work  50%", "Work  75%"]
    assert not "".join(lines[-2:]).strip()


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("segment in.png -k 2 --method kmeans -o out.png", "Segmenting"),
        ("transfer in.png in.png --mode mkl -o out.png", "Recolouring"),
    ],
)
@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_only_a_terminal_sees_progress(command, label, stream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Image.open(ROOT / "photos" / "stream.jpg") as photo:
        photo.resize((96, 64)).save("in.png")
    monkeypatch.setattr("sys.stderr", screen := stream())
    main(command.split())
    assert label in screen.getvalue() if stream is Terminal else not screen.getvalue()


def test_a_reader_that_leaves_early_gets_no_complaint_and_the_file_is_still_written(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    table, output = ROOT / "tables" / "penguins.csv", tmp_path / "fit.csv"
    command = [sys.executable, "-m", "raolab.viz", "fit", table, "-o", output]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")
    assert output.stat().st_size
