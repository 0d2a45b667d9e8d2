"""The site's HTML files, and the styles, fonts and scripts that they share."""

import gzip
import html
import json
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

from fontTools import subset
from jinja2 import Environment
from markupsafe import Markup as Safe

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.viz.course.page import CoursePage
from raolab.viz.course.script import Course
from raolab.viz.render.canvas import module_sources, style_sheets
from raolab.viz.render.files import still_file
from raolab.viz.runtime.page import PAGES, Page
from raolab.viz.runtime.recording import as_seen
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.store import Opened
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.workspace import Workspace
from raolab.viz.scene.blocks import Plot
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.palette import theme_css
from raolab.viz.site.edition import SITE_PAGES, Edition
from raolab.viz.site.markup import Markup

_HERE = Path(__file__).parent
_MATH_FONT = "stix-two-math-latin-400-normal.woff2"
#: A browser puts these italic letters and this root sign in the place of what a formula holds.
_IMPLIED = [
    *range(0x20, 0x7F),
    *range(0x1D434, 0x1D468),
    *range(0x1D6E2, 0x1D71C),
    *map(ord, "ℎ√−…"),
]
_ELSEWHERE = (
    '<div class="article"><div class="prose"><h1>{0} is in the installed app</h1><p>This page '
    "reads your own files, which takes more than a browser's Python has. Install raolab, start it "
    "with the command <code>raolab</code>, and choose {0}. To open the link that brought you here, "
    "copy all from its # onwards to the end of that page's address.</p></div></div>"
)
_NO_SCRIPT = (
    '<noscript><p class="note no-script">The figures move, and the exercises are marked, once '
    "JavaScript is on.</p></noscript>"
)


def digest(*contents: bytes) -> str:
    return sha256(b"".join(sha256(each).digest() for each in contents)).hexdigest()[:12]


def shared_files(course: Course) -> dict[str, bytes]:
    files = {f"fonts/{path.name}": path.read_bytes() for path in sorted((ROOT / "fonts").iterdir())}
    files |= {f"style/{x}": (ROOT / "style" / x).read_bytes() for x in ("shell.css", "logo.svg")}
    own = (ROOT / "style" / "site.css").read_text("utf-8")
    loader = (_HERE / "js" / "modules.js").read_text("utf-8")
    return files | {
        f"fonts/{_MATH_FONT}": _math_font(course),
        "style/figures.css": "\n".join([*style_sheets(), own]).encode(),
        "modules.js": f"self.SOURCES = {json.dumps(module_sources())};\n{loader}".encode(),
    }


def _math_font(course: Course) -> bytes:
    """With only the signs that the course uses. Whole, it would be half of a lesson's weight."""
    letters = set(_IMPLIED)
    for script in course.lessons.values():
        for passage in script.passages:
            letters.update(map(ord, html.unescape(passage.html.decode())))
    options = subset.Options(flavor="woff2", layout_features=["*"], name_IDs=["*"])
    font, cutter = subset.load_font(ROOT / "fonts" / _MATH_FONT, options), subset.Subsetter(options)
    cutter.populate(unicodes=letters)
    cutter.subset(font)
    subset.save_font(font, file := BytesIO(), options)
    return file.getvalue()


class Pages:
    """`store` puts a file with some suffix into the folder `static`, and returns its name there."""

    def __init__(
        self,
        edition: Edition,
        opened: Opened,
        store: Callable[[bytes, str], str],
        shared: str,
        python: str,
    ) -> None:
        self._edition, self._course = edition, edition.course
        self._opened, self._store, self._shared, self._python = opened, store, shared, python
        templates = Environment(autoescape=True, trim_blocks=True)
        self._base = templates.from_string((_HERE / "site.html").read_text("utf-8"))
        shell = (_HERE.parent / "hosts" / "shell.html").read_text("utf-8")
        self._shell = templates.from_string(shell)

    def files(self) -> Iterator[tuple[str, bytes]]:
        for at, key in enumerate(self._course.lessons):
            write = self._live("learn", key)
            for folder in (f"learn/{key}/", *(() if at else ("learn/", ""))):
                yield f"{folder}index.html", write(folder)
        for path, name in PAGES.items():
            if path not in SITE_PAGES:
                yield (
                    f"{path}/index.html",
                    self._html(f"{path}/", path, name, _ELSEWHERE.format(name)),
                )
            elif path != "learn":
                yield f"{path}/index.html", self._live(path)(f"{path}/")

    def _live(self, path: str, lesson: str = "") -> Callable[[str], bytes]:
        """Runs a page until it is at rest. Returns what writes it for some folder of the site."""
        workspace = Workspace(Scheduler(seconds=0.2), make_page=self._opened.make_page)
        page = workspace.page(path)
        page.view = lesson or page.view
        session = Session(page, workspace)
        if failure := session.settle():
            raise InputError(f"{lesson or path} could not be drawn. {failure}")
        first = session.answer({"events": [], "holding": -1})
        packed = b64encode(gzip.compress(first, mtime=0)).decode()
        if isinstance(page, CoursePage):
            page.progress.seed = 0  # A reader without scripts needs some numbers too.
        scene, pictures = page.scene(), dict[str, str]()

        def write(folder: str) -> bytes:
            root = "../" * folder.count("/")

            def picture(figure: Figure) -> str:
                if figure.id not in pictures:
                    still = still_file(figure.with_plots(partial(_framed, page)), "svg")
                    pictures[figure.id] = self._store(still, ".svg")
                return f"{root}static/{pictures[figure.id]}"

            body = Markup(picture, self._links(lesson, root) if lesson else ()).of(scene)
            if lesson:
                body = body.replace(
                    '<div class="course">', f'<div class="course">{self._contents(lesson, root)}', 1
                )
            title = self._course.lessons[lesson].title if lesson else PAGES[path]
            return self._html(
                folder,
                path,
                title,
                f'<div class="figure"><div class="shared">{_NO_SCRIPT}{body}</div></div>',
                packed,
            )

        return write

    def _contents(self, lesson: str, root: str) -> str:
        parts = {key: f' data-part="{html.escape(x)}"' for key, x in self._course.parts.items()}
        links = (
            f'<a href="{root}learn/{quote(key)}/index.html"{" aria-current=page" * (key == lesson)}'
            f"{parts.get(key, '')}>{html.escape(title)}</a>"
            for key, title in self._course.titles.items()
        )
        return f'<div class="contents">{"".join(links)}</div>'

    def _links(self, lesson: str, root: str) -> list[str]:
        """The attributes of each link in a lesson's prose. One to a view's page needs Python."""
        found = []
        for kind, target, detail in self._targets(lesson):
            if kind == "file":
                found.append(f'href="{root}static/{target}" download="{html.escape(detail)}"')
            elif kind == "lesson":
                found.append(f'href="{root}learn/{quote(target)}/index.html#{quote(detail)}"')
            else:
                found.append(f'href="{root}{target}/index.html"' if kind == "page" else "")
        return found

    def _targets(self, lesson: str) -> Iterator[tuple[str, str, str]]:
        """Each link's kind and target, with its heading or with the name to save its file as."""
        for kind, target, detail, _ in self._course.lessons[lesson].links:
            if kind == "file":
                detail, target = self._edition.handouts[lesson][target]
            yield kind, target, detail

    def _html(self, folder: str, path: str, title: str, body: str, scene: str = "") -> bytes:
        root, course = "../" * folder.count("/"), self._course
        site: Mapping[str, object] = {
            "root": root or "./",
            "python": f"static/{self._python}/",
            "title": course.title,
            "pages": {each: PAGES[each] for each in SITE_PAGES},
            "lessons": [[key, script.title] for key, script in course.lessons.items()],
            "links": {key: list(self._targets(key)) for key in course.lessons},
        }
        page = self._shell.render(
            base=self._base,
            title=f"{title} · {course.title}",
            style=f"{root}static/{self._shared}/style/",
            theme_css=Safe(theme_css()),
            home=f"{root}index.html",
            links={PAGES[each]: f"{root}{each}/index.html" for each in SITE_PAGES},
            current=PAGES[path],
            roots={"figure": body},
            embed=lambda markup: Safe(f'<div id="host">{markup}</div>'),
            site=site,
            scene=scene,
        )
        return page.encode()


def _framed(page: Page, plot: Plot) -> Plot:
    zoom = page.framings.get(plot.camera.id) if plot.camera else None
    return as_seen(replace(plot, box=zoom or plot.box), {})
