"""Making, naming, filling and removing classes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from raolab.core.io.texture_files import MAX_CLASSES
from raolab.core.prose import shortened
from raolab.viz.runtime.fields import Integer, Maybe
from raolab.viz.runtime.files import Source
from raolab.viz.scene.blocks import Block, Blocks, Group, Text, Thumbnail
from raolab.viz.scene.controls import Button, Choice, choose
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import count
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.scene.reading import Entry
from raolab.viz.views.textures.bench import SAMPLE_FILES
from raolab.viz.views.textures.collection import Collection, TextureClass
from raolab.viz.views.textures.state import TexturesView

_PAGE = 60
_BLANK = Bitmap.exact(np.full((1, 1, 4), (128, 128, 128, 40), np.uint8))
_HOW = (
    "Press New class, name it and add its pictures. Or drop a folder on the page: each subfolder "
    "becomes a class."
)
_WHY_SEVERAL = (
    "With several pictures in each class, the experiment tests on pictures that it has not seen."
)


class Classes(TexturesView):
    name, tab, order = "textures.classes", "Classes", 4
    title = "What should it tell apart?"
    lead = "Make a class for each texture, and give it one picture or several."

    #: The place of the class on show, among the user's and then the samples, and of its picture.
    chosen = Integer(undo=False, private=True)
    picture = Maybe(Integer(), undo=False, private=True)

    def _show(self, place: int) -> None:
        self.chosen, self.picture = place, None

    def _thumbnail(self, file: Source | None) -> Bitmap:
        found = self.state.pictures.get(file) if file else None
        return found.thumbnail if found else _BLANK

    def _new_class(self) -> None:
        before = self.state.textures
        after = before.with_new_class()
        self.state.choose(after if before.classes else replace(after, samples=()))
        self._show(len(before.classes))

    def _cards(self, chosen: int) -> Block:
        textures = self.state.textures
        cards = [
            *((x.name, x.files, count(len(x.files), "picture")) for x in textures.classes),
            *((name, (SAMPLE_FILES[name],), "a sample") for name in textures.samples),
        ]
        thumbnails = [
            Thumbnail(
                self._thumbnail(files[0] if files else None),
                f"{name}: {size}",
                id=f"class-{at}",
                caption=f"{name}\n{size}",
                marked=at == chosen,
                on_press=partial(self._show, at),
            )
            for at, (name, files, size) in enumerate(cards)
        ]
        return Group("gallery classes", thumbnails, "classes")

    def _sample(self, name: str) -> Blocks:
        def remove() -> None:
            textures = self.state.textures
            others = tuple(each for each in textures.samples if each != name)
            self.state.choose(replace(textures, samples=others))

        return [
            Text("Your own classes", "heading"),
            Text(_HOW, "body"),
            Text(_WHY_SEVERAL, "note"),
            Group(
                "toolbar",
                [
                    Text(f"{name} is a sample", "heading"),
                    Group("cluster end", [Button("remove-class", "Remove class", remove)]),
                ],
            ),
            Group("gallery", [Thumbnail(self._thumbnail(SAMPLE_FILES[name]), name)]),
        ]

    def _edit(self, key: int, change: Callable[[Collection, TextureClass], Collection]) -> None:
        """Change a class as it is now, since two edits may come before the next scene."""
        if one := self.state.textures.find(key):
            self.state.choose(change(self.state.textures, one))

    def _editor(self, one: TextureClass) -> Blocks:
        def rename(name: str) -> None:
            self._edit(one.key, lambda textures, now: textures.renaming(now, name))

        def remove() -> None:
            self._edit(one.key, lambda textures, now: textures.without([now.key]))
            self.picture = None

        invitation = f"Add to the class {one.name}"
        fill = self.state.drop(f"fill-{one.key}", "Add pictures", invitation, one.key)
        buttons = Group("cluster end", [fill, Button("remove-class", "Remove class", remove)])
        head = Group(
            "toolbar naming", [Entry(f"name-{one.key}", "Name", one.name, rename), buttons]
        )
        if not one.files:
            return [head, Text("It has no pictures yet. Add some, or drop them here.")]
        at = min(self.picture or 0, len(one.files) - 1)
        start = at - at % _PAGE
        thumbnails = [
            Thumbnail(
                self._thumbnail(file),
                file.name,
                id=f"picture-{place}",
                caption=PurePosixPath(file.name).name,
                marked=place == at,
                on_press=partial(self.setter("picture"), place),
            )
            for place, file in enumerate(one.files[start : start + _PAGE], start)
        ]
        ranges = [
            (f"{first + 1} to {min(first + _PAGE, len(one.files))}", first)
            for first in range(0, len(one.files), _PAGE)
        ]
        pages = choose("pictures-shown", "Pictures", ranges, start, self.setter("picture"))
        return [
            head,
            Text(self._use_of(one), "note", "class-use"),
            pages if len(ranges) > 1 else None,
            self._picture_tools(one, at),
            Group("gallery", thumbnails, "pictures"),
        ]

    def _use_of(self, one: TextureClass) -> str:
        pictures, bench = count(len(one.files), "picture"), self.state.bench
        if not bench:
            return f"{pictures}."
        tiles = bench.tiles
        if one.name not in tiles.classes:
            return f"{pictures}, with too few tiles of {tiles.size} px. The class is left out."
        label = tiles.classes.index(one.name)
        cut = count(int((tiles.labels == label).sum()), "tile")
        advice = "" if tiles.picture_counts[label] > 1 else f" {_WHY_SEVERAL}"
        return f"{pictures}, cut into {cut} of {tiles.size} px.{advice}"

    def _picture_tools(self, one: TextureClass, at: int) -> Block:
        file, classes = one.files[at], self.state.textures.classes

        def take_out(textures: Collection, now: TextureClass) -> Collection:
            return textures.without_picture(now, file)

        def move(place: int) -> None:
            # A second request for the same move finds the picture gone.
            now, other = map(self.state.textures.find, (one.key, classes[place].key))
            if now and other and now is not other and file in now.files:
                self.state.choose(take_out(self.state.textures, now).filling(other, [file]))

        names = [each.name for each in classes]
        tools = [
            Choice("move-picture", "In class", names, classes.index(one), move)
            if names[1:]
            else None,
            Button("remove-picture", "Remove picture", partial(self._edit, one.key, take_out)),
        ]
        name = Text(shortened(PurePosixPath(file.name).name, 18), "label", "chosen-picture")
        return Group("toolbar naming", [name, Group("cluster end", tools)])

    def quantities(self) -> Mapping[str, float | str | None]:
        textures = self.state.textures
        samples = len(textures.samples)
        return {
            "classes": len(textures.classes) + samples,
            "pictures": len(textures.files) + samples,
        }

    def layout(self) -> Layout:
        own, samples = self.state.textures.classes, self.state.textures.samples
        room = len(own) < MAX_CLASSES and not self.state.awaits_files
        new = Button("new-class", "New class", self._new_class, primary=True, enabled=room)
        actions = [self.state.run_button(starts=False), new]
        if self.state.awaits_files and not own:
            return self._layout([], actions, [], None, "")
        chosen = min(self.chosen, len(own) + len(samples) - 1)
        if chosen < 0:
            return self._layout([], actions, [Text(_HOW)], None, "")
        side = (
            self._editor(own[chosen])
            if chosen < len(own)
            else self._sample(samples[chosen - len(own)])
        )
        columns = [Group("column", [self._cards(chosen)]), Group("column editor", side)]
        return self._layout([], actions, columns, None, "wider-side")
