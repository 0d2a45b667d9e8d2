"""A program that follows the released manual keeps working."""

import re
import shlex
from itertools import pairwise, product
from pathlib import Path

import pytest

from raolab.viz.cli import make_parser

TEXT = Path(__file__).with_name("released-examples.md").read_text("utf-8")
PAGES = dict(section.split("\n", 1) for section in TEXT.split("\n## ")[1:])
#: The changelog's one upgrade step for these examples.
MOVED = "from raolab.core.halfplane.mixture import cluster", "from raolab.core import cluster"
COMMANDS = re.findall(r"^raolab\b[^#\n]*", re.sub(r"\\?\n +", " ", TEXT), re.MULTILINE)
#: For the capitals of a synopsis.
STAND_INS = {"N": "32", "K": "2", "S": "0.5", "EXPERIMENT": "colour"}
METHODS = {"fit": "em", "segment": "kmeans", "transfer": "fixed-point"}


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "```python" in text])
def test_its_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"^```python\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)
    exec("\n".join(examples).replace(*MOVED), {"__name__": "__main__"})


@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: line[:40].strip())
def test_its_commands_are_understood_with_every_option(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = shlex.split(re.sub(r"[\[\]…]", "", line))[1:]
    filled = STAND_INS | {"M": METHODS.get(words[0] if words else "")}
    for word in words:  # An input must exist.
        Path(word).touch()
    for chosen in product(*(word.split("|") for word in words)):
        pairs = pairwise(("", *chosen))
        command = ["mixture" if flag == "--mode" else filled.get(x, x) for flag, x in pairs]
        assert callable(make_parser(command).parse_args(command).run)
