"""The classes that the user has made, and how dropped files join them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import count
from typing import Any, Self

from raolab.core.errors import InputError
from raolab.core.imaging.levels import Picture
from raolab.core.io import texture_files
from raolab.core.io.texture_files import Skipped, check_class_count, class_names, unused_name
from raolab.core.prose import listed, shortened
from raolab.core.steps import Steps
from raolab.viz.runtime.fields import Field, File, Integer, ListOf, Maybe, Record, String, Subset
from raolab.viz.runtime.files import Source
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES, Shown

_MAX_NAME, _MAX_NOTE = 200, 1000
_THUMBNAIL = 160


class Texture(Shown):
    """A picture of a class. Get it by `source.parsed(Texture.read)`, so that it is read once."""

    def __init__(self, picture: Picture, digest: bytes) -> None:
        super().__init__(picture)
        #: The same for all copies of a file.
        self.digest = digest
        side = min(self.rgb.shape[:2])
        top, left = ((length - side) // 2 for length in self.rgb.shape[:2])
        self.thumbnail = Bitmap.photo(self.rgb[top : top + side, left : left + side], _THUMBNAIL)

    @classmethod
    def read(cls, source: Source) -> Self:
        picture = texture_files.read_texture((source.name, source.path))
        return cls(picture, sha256(source.read()).digest())


@dataclass(frozen=True)
class TextureClass:
    #: Tells it from the others, however it is renamed.
    key: int
    name: str
    files: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Guess:
    """The classes that a drop has just made of files whose names left them in doubt."""

    #: The files' folder, if they came in one.
    folder: str
    keys: tuple[int, ...]


@dataclass(frozen=True)
class Collection:
    samples: tuple[str, ...] = tuple(SAMPLE_TEXTURES)
    #: The user's own. They may be empty.
    classes: tuple[TextureClass, ...] = ()
    #: What the last drop left out, and what it guessed. Any other edit clears both.
    notes: tuple[str, ...] = ()
    guess: Guess | None = None

    @property
    def files(self) -> list[Source]:
        return [file for each in self.classes for file in each.files]

    @property
    def can_be_learnt(self) -> bool:
        return len(self.samples) + sum(bool(each.files) for each in self.classes) >= 2

    def find(self, key: int | None) -> TextureClass | None:
        return next((each for each in self.classes if each.key == key), None)

    def with_classes(self, classes: Sequence[TextureClass]) -> Self:
        return type(self)(self.samples, tuple(classes))

    def with_new_class(self, name: str = "", files: Sequence[Source] = ()) -> Self:
        """With a further class at the end, which gets a number if its name is taken."""
        taken = {each.name for each in self.classes}
        name = name or next(x for n in count(1) if (x := f"Class {n}") not in taken)
        key = max((each.key for each in self.classes), default=-1) + 1
        new = TextureClass(key, unused_name(shortened(name, _MAX_NAME), taken), tuple(files))
        return self.with_classes([*self.classes, new])

    def changing(self, new: TextureClass) -> Self:
        return self.with_classes([new if each.key == new.key else each for each in self.classes])

    def filling(self, one: TextureClass, files: Sequence[Source]) -> Self:
        return self.changing(replace(one, files=(*one.files, *files)))

    def renaming(self, one: TextureClass, name: str) -> Self:
        if not (name := shortened(" ".join(name.split()), _MAX_NAME)):
            raise InputError("A class needs a name.")
        if any(each.name == name and each.key != one.key for each in self.classes):
            raise InputError(f"Another class is called {name}. Choose another name.")
        return self if name == one.name else self.changing(replace(one, name=name))

    def without(self, keys: Sequence[int]) -> Self:
        return self.with_classes([each for each in self.classes if each.key not in keys])

    def without_picture(self, one: TextureClass, file: Source) -> Self:
        return self.changing(replace(one, files=tuple(x for x in one.files if x is not file)))

    def guessing_otherwise(self) -> Self:
        """One class in the place of those that the last drop guessed, or the reverse."""
        assert self.guess
        files = [x for each in self.classes if each.key in self.guess.keys for x in each.files]
        rest = self.without(self.guess.keys)
        after = rest._sorting(files, self.guess.folder, together=len(self.guess.keys) > 1)
        check_class_count(after.classes)
        return replace(after, notes=self.notes)

    def adding(self, files: Sequence[Source], copies: Container[Source] = ()) -> Self:
        """With pictures in the classes that their names suggest. No earlier picture changes.

        The `copies` among them are not added, though their names help to tell the folders apart.
        """
        names = [file.name for file in files]
        folder, found = texture_files.only_folder(names), class_names(names)
        if not any(is_folder for _, is_folder in found):
            together = bool(folder) and (
                any(each.name == folder for each in self.classes)
                or 2 * sum(len(each.files) > 1 for each in self.classes) > len(self.classes)
                or texture_files.look_like_one_class(names)
            )
            return self._sorting([x for x in files if x not in copies], folder, together=together)
        groups: dict[tuple[str, bool], list[Source]] = {}
        for file, named in zip(files, found, strict=True):
            if file not in copies:
                groups.setdefault(named, []).append(file)
        check_class_count(groups)
        after = self
        for (name, is_folder), members in groups.items():
            after = (after._joining if is_folder else after.with_new_class)(name, members)
        return after

    def _joining(self, name: str, files: Sequence[Source]) -> Self:
        same = next((each for each in self.classes if each.name == name), None)
        return self.filling(same, files) if same else self.with_new_class(name, files)

    def _sorting(self, files: Sequence[Source], folder: str, *, together: bool) -> Self:
        """With the files added as one class if `together`, and otherwise as a class each."""
        after = self
        if together:
            after = self._joining(folder, files)
        else:
            check_class_count(files)
            for file, (name, _) in zip(files, class_names([x.name for x in files]), strict=True):
                after = after.with_new_class(name, [file])
        keys = tuple(each.key for each in after.classes[len(self.classes) :])
        return replace(after, guess=Guess(folder, keys) if keys and len(files) > 1 else None)


def take_in(
    before: Collection, sources: Sequence[Source], key: int | None
) -> Steps[tuple[Collection, list[Texture]]]:
    """Add files to the class with a `key` or, with None, to those that their names suggest.

    The pictures are returned too, so that the caller can keep them from being read again.
    """
    skipped, earlier, target = Skipped(), before.files, before.find(key)
    files = [*earlier, *sorted(sources, key=lambda source: source.name)]
    places = yield from texture_files.find_pictures([(x.name, x.path) for x in files], skipped)
    if not target and (new := [files[at] for at in places if at >= len(earlier)]):
        before.adding(new)  # which refuses too many classes before any picture is decoded
    read: dict[Source, Texture] = {}
    for done, at in enumerate(places, 1):
        with skipped.noting(files[at].name):
            read[files[at]] = files[at].parsed(Texture.read)
        yield done / len(places)
    # A folder that is dropped again brings only what is new in it.
    held = {read[x].digest for x in (target.files if target else earlier) if x in read}
    usable = [file for file in files[len(earlier) :] if file in read]
    copies = {file: file.name for file in usable if read[file].digest in held}
    notes = list(skipped.sentences)
    if copies:
        notes.append(f"Here already, and not added: {listed(list(copies.values()), 4)}.")
    if not (new := [file for file in usable if file not in copies]):
        raise InputError(" ".join(["No new picture was found.", *notes]))
    after = before.filling(target, new) if target else before.adding(usable, copies)
    check_class_count(after.classes)
    # A first drop takes the samples' place, unless it is a single picture.
    samples = before.samples if before.classes or len(new) == 1 else ()
    shown = tuple(shortened(note, _MAX_NOTE) for note in notes)
    return replace(after, samples=samples, notes=shown), list(read.values())


SAMPLES = Subset[str]({name: name for name in SAMPLE_TEXTURES}, (), label="Samples")
SAMPLES.name = "samples"


def collection_field() -> Record[Collection]:
    one = Record(TextureClass, {"key": Integer(), "name": String(), "files": ListOf(File())})
    parts: dict[str, Field[Any]] = {
        "samples": SAMPLES,
        "classes": ListOf(one, max_length=texture_files.MAX_CLASSES),
        "notes": ListOf(String()),
        "guess": Maybe(Record(Guess, {"folder": String(), "keys": ListOf(Integer())})),
    }
    return Record(Collection, parts, Collection())
