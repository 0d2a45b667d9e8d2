"""Reads one lesson's Markdown. docs/how-to/write-a-course.md describes the format.

Raw HTML is off, and all the markup that is added here is escaped, so a lesson cannot hold script.
"""

import re
import zlib
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from html import escape
from itertools import pairwise
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from raolab.core.errors import InputError
from raolab.core.prose import unknown
from raolab.viz.course import blocks
from raolab.viz.course.formulas import SLOT, Typesetter
from raolab.viz.course.script import Embed, Exercise, Link, LiveValue, Mistake, Passage, Script
from raolab.viz.course.settings import LineError, Settings
from raolab.viz.course.syntax import COMMENT, FORMULA, PARSER, VALUE, parse, slip_in
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.page import PAGES

_NUMBERED = ("theorem", "lemma", "proposition", "corollary", "definition", "example")
_FOLDED = {"derivation": "Derivation", "proof": "Proof", "answer": "Show the answer"}
_PLAIN = {"remark": "Remark", "note": "Note", "question": "Predict, then try"}
_PICTURES = {".jpg": "jpeg", ".svg": "svg+xml"} | {
    f".{kind}": kind for kind in ("png", "jpeg", "gif", "webp", "avif")
}
_MAX_PICTURE_BYTES, _MAX_HANDOUT_BYTES = 10**7, 10**8
_FORMAT = re.compile(r"(\.\d[fg%])?")
#: The spaces in "KL(A ‖ B)" and "2 %", at which a line must not end.
_UNBROKEN = re.compile(r" (?=[‖%])|(?<=‖) ")
_TICK = re.compile(r"\[([ xX])\] +")
_WIDTH = re.compile(r'\{ *width *= *"?(\d+%?)(?:px)?"? *\}')
_SECTION = re.compile(
    r"(?:(hint)s?|(?:worked |model )?(?:solution|answer)s?)(?: \d+)?(?: *[:.] *(.*))?"
)
_ELSEWHERE = {
    word: f"In an exercise, start this with the heading ### {word.capitalize()}. Elsewhere, "
    "::: answer folds a block away."
    for word in ("hint", "solution")
}


def lesson_key(path: str) -> str:
    """What links call the lesson in a file, or the built-in one named "raolab:key"."""
    return re.sub(r"[^\w-]+", "-", PurePosixPath(path.removeprefix("raolab:")).stem)


def read_lesson(
    file: str,
    text: str,
    find: Callable[[str], Source],
    glossary: Callable[[], Mapping[str, str]] = dict,
) -> Script:
    """`find` gives the file at a path that the lesson names, or refuses it."""
    return _Reader(file, text, find, glossary).script()


@lru_cache(maxsize=4)
def definitions_in(glossary: str) -> Mapping[str, str]:
    """By term, the HTML of the first paragraph under its heading."""
    return _Reader("", glossary, _no_file, dict).definitions()


def _no_file(path: str) -> Source:
    raise InputError(f"A definition cannot show {path}.")


def _term_key(words: str) -> str:
    return "-".join(re.findall(r"\w+", re.sub("['’]", "", words.lower())))


def _raw(html: str) -> Token:
    return Token("html_inline", "", 0, content=html)


def _first_line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 1


def _is_fence(node: Node, word: str) -> bool:
    return node.type == "fence" and node.info.split()[:1] == [word]


def _is_meant_as_view(info: str) -> bool:
    words = re.findall(r"[\w.]+", info.lower())
    return any(each.partition(".")[0] in PAGES and "." in each for each in words[:2])


def _is_exercise(node: Node) -> bool:
    return node.type == "container_block" and node.info.split()[0].lower() == "exercise"


class _Reader:
    def __init__(
        self,
        file: str,
        text: str,
        find: Callable[[str], Source],
        glossary: Callable[[], Mapping[str, str]],
    ) -> None:
        self._file, self._lines, self._find, self._glossary = file, text.split("\n"), find, glossary
        self._root = Node(parse(text))
        self._typesetter, self._numbers = Typesetter(), Counter[str]()
        self._mistakes: list[Mistake] = []
        self._links: list[Link] = []
        self._footnotes: dict[str, int] = {}
        self._handouts: dict[str, Source] = {}
        #: Of the passage that is being read: its live values, and its exercise's variables.
        self._values: list[LiveValue] = []
        self._variables: Collection[str] = ()

    @contextmanager
    def _noting(self, line: int) -> Iterator[None]:
        """A mistake spoils only its own block, so that all are reported in one go."""
        try:
            yield
        except InputError as error:
            self._mistakes.append(Mistake(self._file, getattr(error, "line", line), str(error)))

    def script(self) -> Script:
        nodes = list(self._root.children)
        title, heading = self._heading(nodes)
        parts: list[Passage | Embed | Exercise] = [heading]
        prose: list[Node] = []
        for node in [*nodes, None]:
            if node is not None and not (_is_fence(node, "view") or _is_exercise(node)):
                prose.append(node)
                continue
            parts += [self._passage(prose)] if prose else []
            prose = []
            if node is not None:
                with self._noting(_first_line(node)):
                    self._check_closed(node)
                    parts.append(
                        self._exercise(node, parts)
                        if _is_exercise(node)
                        else self._embed(node, parts)
                    )
        headings = (node for node in self._root.walk() if node.type == "heading")
        anchors = frozenset(str(node.attrs.get("id", "")) for node in headings)
        return Script(
            self._file, title, parts, self._links, self._handouts, anchors, self._mistakes
        )

    def definitions(self) -> dict[str, str]:
        found = {}
        for heading, first in pairwise(self._root.children):
            if heading.type == "heading" and heading.tag != "h1" and first.type == "paragraph":
                words = first.children[0].token
                assert words and words.children
                # Links and live values work only on the page that they were written for.
                kept = [x for x in words.children if not x.type.startswith(("link_", "live"))]
                tokens = self._inline(words.copy(children=kept), 1)
                term = heading.children[0].content
                found[_term_key(term)] = str(PARSER.renderer.render(tokens, PARSER.options, {}))
        return found

    def _embed(self, node: Node, earlier: Sequence[object]) -> Embed:
        line = _first_line(node)
        embed = blocks.embed(node.info, node.content, line, self._find, earlier)
        show = {
            part: each._replace(value=self._plain(each.value, each.line))
            if isinstance(each.value, str)
            else each
            for part, each in embed.show.items()
        }
        return replace(embed, show=show, task=self._plain(embed.task, line))

    def _plain(self, text: str, line: int) -> str:
        """For the places that hold only words: each formula as one line of characters."""
        with self._noting(line):
            if any("." in found[1] for found in VALUE.finditer(text)):
                raise InputError("A live value can stand in the prose, but not in a title or task.")
            return FORMULA.sub(lambda found: self._typesetter.text(found[1]), text)
        return text

    def _phrase(self, text: str, line: int) -> str:
        """The HTML of a title or a caption."""
        (phrase,) = PARSER.parseInline(text)
        return str(PARSER.renderer.render(self._inline(phrase, line), PARSER.options, {}))

    def _footnote(self, label: str) -> str:
        return f"<sup>{self._footnotes.setdefault(label, len(self._footnotes) + 1)}</sup>"

    def _heading(self, nodes: list[Node]) -> tuple[str, Passage]:
        """Takes the front matter and a first heading out of the nodes. Either gives the title."""
        title, extras = "", dict[str, str]()
        if nodes and nodes[0].type == "front_matter":
            with self._noting(1):
                front = Settings(nodes.pop(0).content, 2)
                title = front.text("title")
                byline = " · ".join(filter(None, map(front.text, ("author", "date"))))
                extras = {"summary": front.text("summary"), "byline": byline}
        self._values = []
        if nodes and nodes[0].type == "heading" and nodes[0].tag == "h1":
            html = self._html([first := nodes.pop(0)])
            title = title or COMMENT.sub("", first.children[0].content).strip()
        else:
            stem = PurePosixPath(self._file).stem
            html, title = f"<h1>{self._phrase(title, 1) or escape(stem)}</h1>", title or stem
        html += "".join(
            f'<p class="{kind}">{self._phrase(x, 1)}</p>' for kind, x in extras.items() if x
        )
        return self._plain(title, 1), Passage(html.encode(), self._values)

    def _passage(self, nodes: Sequence[Node]) -> Passage:
        self._values = []
        return Passage(self._html(nodes).encode(), self._values)

    def _html(self, nodes: Sequence[Node]) -> str:
        tokens = [token for node in nodes for token in self._block(node)]
        return str(PARSER.renderer.render(tokens, PARSER.options, {}))

    def _block(self, node: Node, line: int = 1) -> list[Token]:
        with self._noting(line := _first_line(node) if node.map else line):
            if _is_fence(node, "view") or _is_exercise(node):
                raise InputError(
                    "A view or an exercise cannot stand inside another block. Is a ::: missing "
                    "above it?"
                )
            if _is_fence(node, "check"):
                raise InputError('A check block belongs inside "::: exercise", above its hints.')
            if node.type == "fence" and _is_meant_as_view(node.info):
                raise InputError("Open a figure with the word view, as in ```view plane.two.")
            if node.type == "footnote_reference":
                note = self._footnote(node.meta["label"]) + self._html(node.children)
                return [_raw(f'<div class="footnote">{note}</div>')]
            if node.type == "container_block":
                return [_raw(self._container(node))]
            if node.type in ("math_block", "amsmath"):
                with self._noting(line):
                    return [_raw(self._formula(node.content, line, display=True))]
                return [_raw(f"<pre>{escape(node.content.strip())}</pre>")]
            if node.type == "paragraph" and re.match(r"#+[^\W\d]", node.children[0].content):
                with self._noting(line):
                    raise InputError("Put a space after the # of a heading.")
            if node.type == "inline" and node.token:
                if stray := re.search(r"^:::+ *$", node.content, re.MULTILINE):
                    at = line + node.content.count("\n", 0, stray.start())
                    raise LineError(at, "This ::: closes nothing. An outer block needs ::::.")
                return [node.token.copy(children=self._inline(node.token, line))]
            if node.nester_tokens:
                inner = [token for child in node.children for token in self._block(child, line)]
                return [node.nester_tokens.opening, *inner, node.nester_tokens.closing]
            return node.to_tokens()
        return []

    def _check_closed(self, node: Node) -> None:
        assert node.map
        at = node.map[1] - (node.type == "fence")
        closing = self._lines[at].lstrip("> ") if node.map[0] < at < len(self._lines) else ""
        if not closing.startswith(node.markup):
            raise InputError(f"This block has no closing {node.markup} line.")

    def _container(self, node: Node) -> str:
        with self._noting(line := _first_line(node)):
            self._check_closed(node)
        word, _, name = node.info.strip().partition(" ")
        name = self._phrase(name.strip(), line)
        if (kind := word.lower()) in _FOLDED:
            summary = f"<summary>{name or _FOLDED[kind]}</summary>"
            return f'<details class="{kind}">{summary}{self._html(node.children)}</details>'
        if kind in _NUMBERED:
            self._numbers[kind] += 1
            name = f"{kind.capitalize()} {self._numbers[kind]}" + (f" · {name}" if name else "")
        elif kind in _ELSEWHERE:
            raise InputError(_ELSEWHERE[kind])
        elif kind not in _PLAIN:
            raise InputError(unknown("block", word, [*_NUMBERED, *_FOLDED, *_PLAIN, "exercise"]))
        label = f'<p class="label">{name or _PLAIN[kind]}</p>'
        return f'<div class="statement is-{kind}">{label}{self._html(node.children)}</div>'

    def _inline(self, parent: Token, first_line: int) -> list[Token]:
        tokens, line, definition = list[Token](), first_line, ""
        children = [each.copy() for each in parent.children or ()]
        for token, after in pairwise([*children, Token("text", "", 0)]):
            made = token if token.type != "link_open" else _raw("<a>")
            with self._noting(line):
                if token.type == "live":
                    key = self._value(token.content, line)
                    made = _raw(f'<span class="live" data-value="{key}">…</span>')
                elif token.type == "comment":
                    made = _raw("")
                elif token.type == "footnote_ref":
                    made = _raw(self._footnote(token.meta["label"]))
                elif token.type == "text" and (slip := slip_in(token.content)):
                    raise InputError(slip)
                elif token.type == "text":
                    token.content = _UNBROKEN.sub("\u00a0", token.content)
                elif token.type == "link_open" and str(token.attrs["href"]).startswith("term:"):
                    definition = self._definition(unquote(str(token.attrs["href"]))[5:])
                    made = _raw('<span class="term" tabindex="0">')
                elif token.type == "link_close" and definition:
                    made, definition = _raw(f'<span class="gloss">{definition}</span></span>'), ""
                elif token.type == "link_open":
                    made = _raw(self._link(str(token.attrs["href"]), line))
                elif token.type == "image":
                    made = _raw(escape(token.content))
                    if width := _WIDTH.match(after.content if after.type == "text" else ""):
                        after.content = after.content[width.end() :]
                    made = _raw(self._picture(token, width[1] if width else "", line))
                elif token.type.startswith("math_inline"):
                    made = _raw(f"<code>{escape(token.content)}</code>")
                    html = self._formula(token.content, line, token.type.endswith("double"))
                    # Punctuation after a formula must not start a line alone.
                    if token.type == "math_inline" and after.type == "text":
                        rest = after.content.lstrip(".,;:!?)")
                        stop, after.content = after.content.removesuffix(rest), rest
                        html = f'<span class="whole">{html}{stop}</span>'
                    made = _raw(html)
            if token.type in ("live", "math_inline", "math_inline_double") and made is token:
                made = _raw(escape(token.content))
            tokens.append(made)
            line += token.content.count("\n") + token.type.endswith("break")
        return tokens

    def _definition(self, term: str) -> str:
        if (key := _term_key(term)) not in (glossary := self._glossary()):
            raise InputError(unknown("term", term, glossary))
        return glossary[key]

    def _value(self, written: str, line: int) -> str:
        """Notes a live value, and returns its key."""
        found = VALUE.fullmatch(written)
        assert found
        if not _FORMAT.fullmatch(found[2] or ""):
            raise InputError(f"{found[2]!r} is no format. Write .2f, .3g or .1%.")
        self._values.append(value := LiveValue(found[1], found[2] or "", line))
        return value.key

    def _formula(self, latex: str, line: int, display: bool) -> str:
        keys: list[str] = []

        def slot(found: re.Match[str]) -> str:
            # Double brackets round a plain letter are also ordinary LaTeX.
            if "." not in found[1] and found[1] not in self._variables:
                return found[0]
            keys.append(self._value(found[0], line))
            return f"{{\\text{{{SLOT}{len(keys) - 1}}}}}"

        html = self._typesetter.mathml(VALUE.sub(slot, latex), display, keys)
        return f'<span class="displayed">{html}</span>' if display and html else html

    def _link(self, address: str, line: int) -> str:
        url = urlsplit(address.replace("[", "%5B"))
        path, anchor = unquote(url.path), unquote(url.fragment)
        if url.scheme in ("http", "https", "mailto"):
            return f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">'
        if url.scheme == "page":
            if path not in PAGES:
                raise InputError(unknown("page", path, PAGES))
            link = Link("page", path, "", line)
        elif url.scheme == "view":
            link = Link("view", path, "", line)
        elif url.scheme == "raolab" or not address.partition("#")[0]:
            link = Link("lesson", lesson_key(path or self._file), anchor, line)
        elif url.scheme or url.netloc:
            raise InputError(
                "A link may lead to a web address, a lesson, a file of the course, a view: or a "
                "page:."
            )
        elif (source := self._find(path)).name.lower().endswith(".md"):
            link = Link("lesson", lesson_key(path), anchor, line)
        else:
            _check_size(source, _MAX_HANDOUT_BYTES)
            self._handouts[path], link = source, Link("file", path, "", line)
        self._links.append(link)
        return f'<a role="link" tabindex="0" data-link="{len(self._links) - 1}">'

    def _picture(self, token: Token, width: str, line: int) -> str:
        address = str(token.attrs["src"])
        if re.match(r"\w{2,}:|//", address):
            raise InputError(
                "A page asks no other host for a picture. Save it in the course's folder."
            )
        source = self._find(unquote(address))
        if not (kind := _PICTURES.get(PurePosixPath(source.name).suffix.lower())):
            raise InputError(f"A picture's name must end in one of: {', '.join(_PICTURES)}.")
        _check_size(source, _MAX_PICTURE_BYTES)
        # As an image's source, an SVG file can neither run script nor load anything.
        data = b64encode(source.read()).decode()
        size = f' width="{width}"' if width else ""
        html = f'<img src="data:image/{kind};base64,{data}" alt="{escape(token.content)}"{size}>'
        caption = self._phrase(str(token.attrs.get("title", "")), line)
        return f'<span class="picture">{html}<small>{caption}</small></span>' if caption else html

    def _exercise(self, node: Node, earlier: Sequence[object]) -> Exercise:
        sections: list[tuple[str, list[Node]]] = [("question", [])]
        for child in node.children:
            heading = child.children[0].content.lower() if child.type == "heading" else ""
            if found := _SECTION.fullmatch(heading.strip("*_ ")):
                sections.append((found[1] or "solution", [child] if found[2] else []))
            else:
                sections[-1][1].append(child)
        question, line = sections[0][1], _first_line(node)
        fence = next((each for each in question if _is_fence(each, "check")), None)
        ticks = next((each for each in question if _ticks(each)), None)
        question = [each for each in question if each is not fence and each is not ticks]
        spans = [self._lines[slice(*each.map)] for each in question if each.map]
        source = " ".join(COMMENT.sub("", " ".join(map(" ".join, spans))).split())
        check = blocks.check(fence.content if fence else "", _first_line(fence or node))
        self._variables = variables = blocks.variables(check)
        try:
            solution = [each for kind, nodes in sections if kind == "solution" for each in nodes]
            exercise = Exercise(
                check.text("name") or f"{zlib.crc32(source.encode()):08x}",
                line,
                self._plain(node.info.strip().partition(" ")[2].strip(), line),
                self._passage(question),
                source,
                [self._passage(nodes) for kind, nodes in sections if kind == "hint"],
                self._passage(solution) if solution else None,
                variables,
            )
            if ticks:
                exercise = self._with_options(exercise, ticks)
        finally:
            self._variables = ()
        return blocks.marked_by(check, exercise, earlier)

    def _with_options(self, exercise: Exercise, items: Node) -> Exercise:
        correct = [at for at, tick in _ticks(items).items() if tick != " "]
        for item in items.children:
            words = item.children[0].children[0].children[0].token
            assert words
            words.content = _TICK.sub("", words.content, count=1)
        options = [self._passage(item.children) for item in items.children]
        return replace(exercise, options=options, correct=correct)


def _ticks(node: Node) -> Mapping[int, str]:
    """If it is a list whose items all start with [ ] or [x], what stands in those brackets."""
    if node.type not in ("bullet_list", "ordered_list"):
        return {}
    firsts = [item.children[0] if item.children else item for item in node.children]
    found = [_TICK.match(x.children[0].content) if x.type == "paragraph" else None for x in firsts]
    return {at: each[1] for at, each in enumerate(found) if each} if all(found) else {}


def _check_size(source: Source, limit: int) -> None:
    if source.size > limit:
        raise InputError(f"{source.name} is larger than the limit of {limit // 10**6} MB.")
