"""The manual's examples run. Each page's Python examples share their names."""

import re
import shlex
from itertools import pairwise, product
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pandas as pd
import pytest
from PIL import Image

from raolab.assets import ROOT as SAMPLES
from raolab.viz.cli import main, make_parser
from support.app import running_app
from support.tables import batches

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
SHELL = re.compile(r"^```sh\n(.*?)^```", re.DOTALL | re.MULTILINE)
MANUAL = (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
PAGES = [page for page in MANUAL if "```python" in page.read_text(encoding="utf-8")]
#: For the capitals of a synopsis.
STAND_INS = {
    "N": "32",
    "H": "127.0.0.1",
    "K": "2",
    "S": "0.5",
    "COL": "weight",
    "PATH": "TABLE",
    "OUT": "out.png",
    "EXPERIMENT": "colour",
}
METHODS = {"fit": "em", "segment": "kmeans", "transfer": "fixed-point"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    examples = list(EXAMPLE.finditer(text))
    assert len(examples) == text.count("```python"), "an example is indented or left open"
    namespace = {"__name__": "__main__"}
    for example in examples:
        # Blank lines make a traceback point at the page's own line.
        source = "\n" * text.count("\n", 0, example.start(1)) + example[1]
        exec(compile(source, page, "exec"), namespace)


def shell_examples():
    """Each `raolab` command, or synopsis of one, on a single line."""
    for page in MANUAL:
        for block in SHELL.findall(page.read_text(encoding="utf-8")):
            for line in re.sub(r"\\?\n +", " ", block).splitlines():
                if line.startswith("raolab"):
                    yield pytest.param(line.partition("#")[0].strip(), id=line[:40].strip())


def readings(example):
    """The command with every option, once for each alternative such as a|b."""
    words = shlex.split(re.sub(r"[\[\]…]", "", example))[1:]
    command = words[0] if words else ""
    filled = STAND_INS | {"M": METHODS.get(command)}
    for chosen in product(*(word.split("|") for word in words)):
        pairs = pairwise(("", *chosen))
        yield ["mixture" if flag == "--mode" else filled.get(word, word) for flag, word in pairs]


@pytest.fixture
def named_files(tmp_path, monkeypatch):
    """The files that the examples name, small, in the working folder."""
    monkeypatch.chdir(tmp_path)
    for folder in ("FOLDER", "vistex"):
        Path(folder).mkdir()
        for name in ("sand", "lawn"):
            with Image.open(SAMPLES / "textures" / f"{name}.jpg") as texture:
                texture.resize((128, 128)).save(f"{folder}/{name}.png")
    for name, sample in (("IMAGE", "stream"), ("REFERENCE", "sunset")):
        with Image.open(SAMPLES / "photos" / f"{sample}.jpg") as photo:
            photo.resize((96, 64)).save(name, "PNG")
    batches(each=3).to_csv("TABLE", index=False)
    names = {"weight": "acc_x", "noise": "acc_y", "batch": "recording", "class": "activity"}
    batches(each=5).rename(columns=names).to_csv("motions.csv", index=False)
    summary = batches().groupby(["class", "batch"])["weight"].agg(mean="mean", sd="std", n="size")
    summary.to_csv("summary.csv")
    days = pd.read_csv(SAMPLES / "tables" / "seattle-weather.csv", usecols=["date", "temp_max"])
    days.assign(city=["a", "b", "b"] * (len(days) // 3)).to_csv("weather.csv", index=False)
    days[:31].to_csv("next-month.csv", index=False)
    rates = days.assign(a=days["temp_max"] + 50, b=days["temp_max"] + 500)[["date", "a", "b"]]
    rates.to_csv("rates.csv", index=False)


@pytest.mark.parametrize("example", list(shell_examples()))
def test_commands_run(example, named_files, capsys):
    command, *alternatives = readings(example)
    for alternative in alternatives:
        make_parser().parse_args(alternative)
    if command[:1] == ["publish"]:  # tests/browser/test_site.py runs it.
        assert make_parser().parse_args(command).output == Path("SITE")
        return
    if "COURSE" in command and "new" not in command:
        main(["course", "new", "COURSE"])
    if command[:1] in ([], ["open"], ["--course"]):
        words = (str(Path(w).resolve()) if w in ("TABLE", "COURSE") else w for w in command)
        with running_app(*words) as app:
            assert b"raolab" in build_opener(ProxyHandler({})).open(app.url).read()
    else:
        main([*command, "--quick"] if command[0] == "reproduce" else command)
        assert capsys.readouterr().out
