"""A course once it has been read. All of it is plain data, and none of it can be run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from raolab.viz.runtime.files import Source

#: The keys of the two pages that a course may have beside its numbered lessons.
OPENING, GLOSSARY = "index", "glossary"


class Mistake(NamedTuple):
    """Something that the course's author should put right."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Setting(NamedTuple):
    """A value that a block gives, and the line on which it does."""

    value: Any
    line: int


class LiveValue(NamedTuple):
    """A place in the prose for `{{name}}` or `{{name:format}}`."""

    name: str
    format: str
    line: int

    @property
    def key(self) -> str:
        return f"{self.name}:{self.format}"


class Link(NamedTuple):
    """A link that stays within the app. `target` is a lesson's key, a name or a path."""

    kind: Literal["lesson", "view", "page", "file"]
    target: str
    anchor: str
    line: int


@dataclass(frozen=True)
class Passage:
    """Some prose, as HTML in UTF-8 that holds no script."""

    html: bytes
    values: Sequence[LiveValue] = ()


@dataclass(frozen=True)
class Embed:
    """A `view` block. Blocks of one name show parts of one view, which the first sets up."""

    view: str
    name: str
    line: int
    #: By part, None, or else its title, or the options that its menu is to offer.
    show: Mapping[str, Setting]
    #: Starting values by field, files by kind, and boxes by camera.
    set: Mapping[str, Setting]
    files: Mapping[str, Setting]
    zoom: Mapping[str, Setting]
    task: str = ""
    size: str = "medium"
    #: What a published site has to say of it.
    notice: str = ""


class Condition(NamedTuple):
    """Two formulas, and whether the left is to be "=", "<" or ">" the right."""

    left: str
    relation: str
    right: str
    #: What a student sees the left called, if the author has named it.
    name: str = ""


@dataclass(frozen=True)
class Exercise:
    """It has an `answer`, some `options` or a `goal`."""

    #: What its progress is stored under.
    id: str
    line: int
    title: str
    question: Passage
    #: The question as its author wrote it, for the file that is handed in.
    source: str
    hints: Sequence[Passage]
    solution: Passage | None
    #: The values among which each variable is drawn.
    variables: Mapping[str, Sequence[float]] = field(default_factory=dict)
    answer: str = ""
    options: Sequence[Passage] = ()
    correct: Sequence[int] = ()
    goal: Sequence[Condition] = ()
    tolerance: float = 0.01
    relative: bool = True

    @property
    def passages(self) -> list[Passage]:
        return [self.question, *self.options, *self.hints, *filter(None, [self.solution])]

    @property
    def formulas(self) -> list[str]:
        sides = [side for each in self.goal for side in (each.left, each.right)]
        return [*filter(None, [self.answer]), *sides]


@dataclass(frozen=True, eq=False)
class Script:
    """One lesson."""

    file: str
    title: str
    parts: Sequence[Passage | Embed | Exercise] = ()
    links: Sequence[Link] = ()
    #: The files that its links offer, by their targets.
    handouts: Mapping[str, Source] = field(default_factory=dict)
    anchors: frozenset[str] = frozenset()
    mistakes: Sequence[Mistake] = ()

    @property
    def exercises(self) -> list[Exercise]:
        return [part for part in self.parts if isinstance(part, Exercise)]

    @property
    def passages(self) -> list[Passage]:
        """All its prose, that of its exercises included."""
        own = [part for part in self.parts if isinstance(part, Passage)]
        return own + [passage for exercise in self.exercises for passage in exercise.passages]


@dataclass(frozen=True)
class Course:
    title: str
    #: In order, by the keys that links store.
    lessons: Mapping[str, Script]
    #: Those in its list of lessons, and in links from one lesson to another.
    mistakes: Sequence[Mistake] = ()
    #: The title of each part, by the key of the lesson that starts it.
    parts: Mapping[str, str] = field(default_factory=dict)

    @property
    def numbers(self) -> dict[str, int]:
        keys = (key for key in self.lessons if key not in (OPENING, GLOSSARY))
        return {key: number for number, key in enumerate(keys, 1)}

    @property
    def titles(self) -> dict[str, str]:
        """Each page's title as the contents give it, with its number if it has one."""
        numbers = self.numbers
        return {
            key: f"{numbers[key]}. {script.title}" if key in numbers else script.title
            for key, script in self.lessons.items()
        }
