"""Every Python example in the manual runs, and each page's examples share their names."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if "```python" in page.read_text(encoding="utf-8")
]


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
