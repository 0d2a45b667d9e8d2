"""The Markdown of a lesson: CommonMark, with what people who write LaTeX expect of it."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

VALUE = re.compile(r"\{\{ *([^\W\d][\w.]*) *(?:: *([^{}\s]*) *)?\}\}")
#: As in Pandoc, a formula hugs its dollar signs, so that prices stay text.
FORMULA = re.compile(r"(?<![\\$])\$(?![\s$])([^$]*[^\s$\\])\$(?!\d)")
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)

_INLINE = {
    "live": re.compile(f"({VALUE.pattern})"),
    "math_inline": re.compile(r"\\\((.+?)\\\)", re.DOTALL),
    "math_inline_double": re.compile(r"\\\[(.+?)\\\]", re.DOTALL),
    "": COMMENT,
}
_CLOSERS = {"$$": "$$", "\\[": "\\]", "<!--": "-->"}
_DEFINITION = re.compile(r"\\((re)?newcommand|providecommand|DeclareMathOperator|def)\b")
#: The slips that Markdown would show as they stand, with what to write in their place.
_SLIPS = {
    r"\$[^$]*\\[A-Za-z]{2}": "Close this formula, with no space just inside a $ sign.",
    r"\\begin\{(theorem|lemma|proposition|corollary|definition|example|proof|remark)": (
        "Open this block with a line such as ::: theorem, and close it with :::."
    ),
    r"\\[A-Za-z]{2,}\*?\{": (
        "LaTeX works only in a formula, between $ signs. Prose is Markdown: *italic*, **bold**, "
        "## Heading."
    ),
    r"\]\([^()]* [^()]*\.\w{2,4}\)": "Put a path with spaces in angle brackets: (<my file.png>).",
    r"<!--": "Close this comment with -->. One of several paragraphs starts on a line of its own.",
}


def slip_in(text: str) -> str:
    """What is wrong with some plain words of the prose, if anything."""
    return next((advice for slip, advice in _SLIPS.items() if re.search(slip, text)), "")


def _inline(state: StateInline, silent: bool) -> bool:
    for kind, pattern in _INLINE.items():
        if found := pattern.match(state.src, state.pos, state.posMax):
            if kind and not silent:
                state.push(kind, "", 0).content = found[1]
            elif not silent:
                state.push("comment", "", 0).content = found[0]
            state.pos = found.end()
            return True
    return False


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _display(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A displayed formula, a macro's definition or a comment, on lines of its own.

    It may follow a line of prose at once, and a line of it that starts with + is then no list.
    """
    first = _line(state, start)
    opener = next(filter(first.startswith, _CLOSERS), "")
    if state.is_code_block(start) or not (opener or _DEFINITION.match(first)):
        return False
    # These dollar signs may close a formula that the paragraph has opened.
    if opener == "$$" and sum(_line(state, n).count("$$") for n in range(state.line, start)) % 2:
        return False
    text = ""
    for last in range(start, end):
        if state.isEmpty(last) and opener != "<!--":
            return False
        text += _line(state, last) + "\n"
        if opener:
            content, is_closed, rest = text[len(opener) :].partition(_CLOSERS[opener])
        else:
            content, is_closed, rest = text, "}" * (text.count("{") <= text.count("}")), ""
        if rest.strip():
            return False
        if is_closed:
            if not silent:
                state.line = last + 1
                if opener != "<!--":
                    token = state.push("math_block", "math", 0)
                    token.content, token.map = content, [start, last + 1]
            return True
    return False


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "strikethrough", "smartquotes"])
    parser.use(front_matter_plugin).use(amsmath_plugin).use(anchors_plugin, max_level=6)
    strict = {"allow_space": False, "allow_digits": False, "allow_labels": False}
    parser.use(dollarmath_plugin, double_inline=True, **strict)
    parser.use(container_plugin, "block", validate=lambda words, *_: bool(words.strip()))
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.inline.ruler.before("escape", "lesson", _inline)
    parser.block.ruler.before("table", "display", _display, {"alt": ["paragraph"]})
    # Every link is judged by the reader, where a bad one can be reported.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


PARSER = _parser()


def _without_bars(formula: re.Match[str]) -> str:
    if formula[1].startswith("|") and formula[1].count("|") % 2:  # as in |US$|CA$|
        return formula[0]
    return formula[0].replace("\\|", "\\Vert{}").replace("|", "\\vert{}")


def parse(text: str) -> list[Token]:
    """In a table, a bar within a formula does not end the cell."""
    tokens, lines = PARSER.parse(text), text.split("\n")
    for token in tokens:
        if token.type in ("table_open", "paragraph_open") and token.map:
            for at in range(*token.map):
                if token.type == "table_open" or lines[at].lstrip("> ").startswith("|"):
                    lines[at] = FORMULA.sub(_without_bars, lines[at])
    return tokens if (mended := "\n".join(lines)) == text else PARSER.parse(mended)
