"""A course's folder. Nothing outside it is read, and what has been saved since is read again."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path, PurePosixPath

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.core.prose import unknown
from raolab.viz.course.markdown import definitions_in, lesson_key, read_lesson
from raolab.viz.course.script import GLOSSARY, OPENING, Course, Mistake, Script, Setting
from raolab.viz.course.settings import Settings
from raolab.viz.runtime.files import Source

MANIFEST = "course.yaml"
_BUILT_IN = "raolab:"
_MAX_TEXT_BYTES = 10**6


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _in_reading_order(name: str) -> tuple[int, list[str]]:
    rank = {OPENING: -1, GLOSSARY: 1}.get(lesson_key(name), 0)
    pieces = re.split(r"(\d+)", name.lower())
    return rank, [piece.zfill(9) if piece.isdecimal() else piece for piece in pieces]


def _near(missing: Path) -> str:
    with suppress(OSError):
        names = {
            path.name.lower(): path.name for path in missing.parent.iterdir() if path.is_file()
        }
        wanted = missing.name.lower()
        for name in [x for x in names if Path(x).stem == wanted] or get_close_matches(
            wanted, names, 1, 0.85
        ):
            return f" Did you mean {names[name]}?"
    return ""


@cache
def built_in() -> "CourseFolder":
    return CourseFolder(ROOT / "lessons")


class CourseFolder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(f"{path} is not a folder. `raolab course new FOLDER` makes a course.")
        self.root = path.resolve()
        self._course = Course(self.root.name, {})
        #: How each file that was looked for stood then, in all and by the lesson that names it.
        self._stamps: dict[Path, object] = {}
        self._scripts: dict[str, tuple[Script, dict[Path, object]]] = {}
        self._sources: dict[tuple[Path, object], Source] = {}

    def read(self) -> Course:
        """The same object, until a file that the course uses has changed."""
        if not self._stamps or _has_changed(self._stamps):
            self._stamps = {path: _stamp(path) for path in (self.root, self.root / MANIFEST)}
            self._course = self._assemble()
        return self._course

    def _find(self, path: str, stamps: dict[Path, object], beside: str = "") -> Source:
        named = self.root / PurePosixPath(beside).parent / path.replace("\\", "/")
        if "\0" in path or not (real := Path(os.path.realpath(named))).is_relative_to(self.root):
            raise InputError(f"{path} lies outside the course's folder. Copy it into the folder.")
        stamps[named] = stamp = _stamp(named)
        if stamp is None or not real.is_file():
            near = _near(real) if real != self.root else ""
            raise InputError(f"There is no file {path} beside {beside or MANIFEST}.{near}")
        # A file that is as it was stays one object, so that the figures that show it go on.
        return self._sources.setdefault((real, stamp), Source(named.name, real))

    def _text(self, path: str, stamps: dict[Path, object]) -> str:
        if (source := self._find(path, stamps)).size > _MAX_TEXT_BYTES:
            raise InputError(f"{path} is larger than the limit of {_MAX_TEXT_BYTES // 10**6} MB.")
        try:
            return re.sub(r"\r\n?", "\n", source.read().decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(f"{path} is not in UTF-8. Save it again with that encoding.") from None

    def _script(self, path: str) -> Script:
        if path.startswith(_BUILT_IN):
            lessons = built_in().read().lessons
            if (key := path.removeprefix(_BUILT_IN).strip()) not in lessons:
                raise InputError(unknown("built-in lesson", key, lessons))
            return lessons[key]
        if path not in self._scripts or _has_changed(self._scripts[path][1]):
            stamps: dict[Path, object] = {}
            try:
                script = read_lesson(
                    path,
                    self._text(path, stamps),
                    lambda named: self._find(named, stamps, path),
                    lambda: definitions_in(self._text(f"{GLOSSARY}.md", stamps)),
                )
            finally:
                self._stamps |= stamps
            self._scripts[path] = script, stamps
        self._stamps |= self._scripts[path][1]
        return self._scripts[path][0]

    def _listing(self) -> tuple[str, list[Setting]]:
        """Without a list, the lessons are the Markdown files in the order of their names."""
        title, listed = self.root.name, list[Setting]()
        if (self.root / MANIFEST).exists():
            settings = Settings(self._text(MANIFEST, self._stamps), 1, ("title", "lessons"))
            title, listed = settings.text("title", title), settings.items("lessons")
        names = [path.name for path in self.root.glob("[!._]*.[mM][dD]")]
        found = sorted((n for n in names if n.lower() != "readme.md"), key=_in_reading_order)
        return title, listed or [Setting(name, 0) for name in found]

    def _assemble(self) -> Course:
        try:
            title, listed = self._listing()
        except InputError as error:
            # While the list is being edited, the lessons stay as they were.
            mistake = Mistake(MANIFEST, getattr(error, "line", 1), str(error))
            return replace(self._course, mistakes=[mistake])
        lessons, mistakes, parts, part = dict[str, Script](), list[Mistake](), dict[str, str](), ""
        for written, line in listed:
            if isinstance(written, dict) and list(written) == ["part"]:
                part = str(written["part"])
                continue
            # "raolab: metric", with a space, is a mapping to YAML.
            is_spaced = isinstance(written, dict) and list(written) == ["raolab"]
            path = f"{_BUILT_IN}{written['raolab']}" if is_spaced else str(written)
            try:
                if (key := lesson_key(path)) in lessons:
                    raise InputError(f"Two lessons are called {key}. Rename one file.")
                if part:
                    parts[key], part = part, ""
                lessons[key] = Script(path, key)
                lessons[key] = self._script(path)
            except InputError as error:
                mistakes.append(Mistake(MANIFEST if line else path, line or 1, str(error)))
        if (self.root / "course.yml").exists() and not (self.root / MANIFEST).exists():
            mistakes.append(Mistake("course.yml", 1, f"This is not read. Rename it {MANIFEST}."))
        if not lessons:
            mistake = Mistake(MANIFEST, 1, "The folder holds no lesson: no file ends in .md.")
            return Course(title, self._course.lessons, [mistake])
        return Course(title, lessons, [*mistakes, *_dead_links(lessons)], parts)


def _has_changed(stamps: dict[Path, object]) -> bool:
    return any(_stamp(path) != stamp for path, stamp in stamps.items())


def _dead_links(lessons: dict[str, Script]) -> list[Mistake]:
    mistakes = []
    for script in lessons.values():
        for kind, key, anchor, line in script.links:
            if kind == "lesson" and key not in lessons:
                message = f"The lesson {key} is not in this course. List it in {MANIFEST}."
                mistakes.append(Mistake(script.file, line, message))
            elif kind == "lesson" and anchor and anchor not in lessons[key].anchors:
                message = unknown("heading", anchor, sorted(lessons[key].anchors))
                mistakes.append(Mistake(script.file, line, message))
    return mistakes
