"""The manual's examples run, its links resolve, and its reference is up to date."""

import doctest
import re
import runpy
import shlex
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote, urlsplit
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from PIL import Image

import raolab.core
import raolab.viz
from raolab.assets import ROOT as SAMPLES
from raolab.viz.cli import main, make_parser
from support.app import running_app
from support.tables import batches

ROOT = Path(__file__).parents[1]
MANUAL = (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)
REFERENCE = ROOT / "docs/reference/python.md"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def tokens(page):
    return MARKDOWN.parse(page.read_text("utf-8"))


def examples(page, language):
    return [each for each in tokens(page) if each.type == "fence" and each.info == language]


def links(page):
    """Where its links and pictures point."""
    inline = (child for token in tokens(page) for child in token.children or ())
    return [to for each in inline if (to := each.attrGet("href") or each.attrGet("src"))]


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_resolve(page):
    broken = []
    for link in links(page):
        if not (address := urlsplit(link)).scheme:
            target = page.parent / unquote(address.path) if address.path else page
            anchor = unquote(address.fragment)
            if not target.exists() or (
                anchor and anchor not in [each.attrGet("id") for each in tokens(target)]
            ):
                broken.append(link)
    assert broken == []


def test_the_index_lists_every_page_and_every_picture_is_shown():
    def targets(page):
        return {(page.parent / urlsplit(link).path).resolve() for link in links(page)}

    index = ROOT / "docs/README.md"
    assert set(MANUAL) - targets(index) == {index}
    assert set(ROOT.glob("docs/images/*")) <= set().union(*map(targets, MANUAL))


def test_the_reference_is_up_to_date():
    for path, text in runpy.run_path(REFERENCE.with_name("generate.py"))["pages"]():
        assert path.read_text("utf-8") == text, "Run: python docs/reference/generate.py"


def test_the_reference_has_every_public_name_and_its_examples_run():
    """The examples come from the docstrings, since the page leaves some of them out."""
    text = REFERENCE.read_text("utf-8")
    paths = re.findall(r"^(?:- )?`(raolab[a-z_.]*\.\w+)", text, re.MULTILINE)
    names = {path.rpartition(".")[2]: resolve_name(path) for path in paths}
    assert {*raolab.core.__all__, *raolab.viz.__all__} <= names.keys()
    runner, parser = doctest.DocTestRunner(), doctest.DocTestParser()
    for name, subject in names.items():
        scope = names | {"np": np, "pd": pd}
        runner.run(parser.get_doctest(subject.__doc__, scope, name, None, None))
    assert runner.failures == 0
    assert runner.tries >= text.count(">>> ") > 0


@pytest.mark.parametrize("page", [page for page in MANUAL if examples(page, "python")], ids=name_of)
def test_examples_run(page, tmp_path, monkeypatch):
    """A page's examples share their names."""
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in examples(page, "python"):
        # Blank lines make a traceback point at the page's own line.
        exec(compile("\n" * (example.map[0] + 1) + example.content, page, "exec"), namespace)


def commands():
    """Each `raolab` command, on a single line."""
    for page in MANUAL:
        for example in examples(page, "sh"):
            for line in example.content.replace("\\\n", "").splitlines():
                if line.startswith("raolab"):
                    yield shlex.join(shlex.split(line, comments=True))


@pytest.fixture
def named_files(tmp_path, monkeypatch):
    """The files that the examples name, small, in the working folder."""
    monkeypatch.chdir(tmp_path)
    Path("my-textures").mkdir()
    for name in ("sand", "lawn"):
        with Image.open(SAMPLES / "textures" / f"{name}.jpg") as texture:
            texture.resize((128, 128)).save(f"my-textures/{name}.png")
    for name, sample in (("photo.png", "stream"), ("reference.png", "sunset")):
        with Image.open(SAMPLES / "photos" / f"{sample}.jpg") as photo:
            photo.resize((96, 64)).save(name)
    names = {"weight": "acc_x", "noise": "acc_y", "batch": "recording", "class": "activity"}
    batches(each=5).rename(columns=names).to_csv("motions.csv", index=False)
    summary = batches().groupby(["class", "batch"])["weight"].agg(mean="mean", sd="std", n="size")
    summary.to_csv("summary.csv")
    days = pd.read_csv(SAMPLES / "tables" / "seattle-weather.csv", usecols=["date", "temp_max"])
    days.assign(city=["a", "b", "b"] * (len(days) // 3)).to_csv("weather.csv", index=False)
    days[:31].to_csv("next-month.csv", index=False)
    rates = days.assign(a=days["temp_max"] + 50, b=days["temp_max"] + 500)[["date", "a", "b"]]
    rates.to_csv("rates.csv", index=False)


@pytest.mark.parametrize("line", sorted(set(commands())))
def test_commands_run(line, named_files, capsys):
    command = shlex.split(line)[1:]
    if command[:1] == ["publish"]:  # tests/browser/test_site.py runs it.
        assert make_parser().parse_args(command).output == Path("site")
        return
    if "my-course" in command and "new" not in command:
        main(["course", "new", "my-course"])
        capsys.readouterr()
    if command[:1] in ([], ["--course"]):
        words = (str(Path(word).resolve()) if Path(word).exists() else word for word in command)
        with running_app(*words) as app:
            assert b"raolab" in build_opener(ProxyHandler({})).open(app.url).read()
    else:
        main([*command, "--quick"] if command[0] == "reproduce" else command)
        assert capsys.readouterr().out


def test_the_tutorial_edits_a_line_that_the_starter_course_has():
    tutorial = (ROOT / "docs/tutorials/publish.md").read_text("utf-8")
    name, line = re.search(r"Open `my-course/(.+?)` .* Replace `(.+?)`", tutorial).groups()
    assert line in (SAMPLES / "starter" / name).read_text("utf-8")
