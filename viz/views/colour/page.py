"""The Colour page's controls and layout."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from raolab.core.imaging import transfer as colour
from raolab.core.imaging.transfer.states import NO_TABLE
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import Fields
from raolab.viz.figure.saving import Saver
from raolab.viz.scene.blocks import Block, Blocks, Text
from raolab.viz.scene.controls import Button, Menu, choice, choose, slider
from raolab.viz.views.colour import compare_view, transfer_view
from raolab.viz.views.colour.state import ColourState
from raolab.viz.views.common.images.files import picture_file
from raolab.viz.views.common.images.parts import picture_drop


class ColourPage(Exhibit):
    def __init__(self) -> None:
        super().__init__()
        self.state = ColourState()
        self._saver = Saver(self.downloads)

    @property
    def holds_work(self) -> bool:
        return bool(self.state.own)

    def memory(self) -> Sequence[Fields]:
        return self.state.memory()

    def advance(self) -> None:
        self.state.advance()
        if error := self._saver.advance():
            self.state.refusal = str(error)

    def scene(self) -> Block:
        state = self.state
        view = transfer_view.content if state.tab == "transfer" else compare_view.content
        content = replace(
            view(state),
            controls=self._controls(),
            actions=self._actions(),
            alert=state.alert(),
        )
        return content.page(choice(state.param.tab, "tabs"), state.tab)

    def _controls(self) -> Blocks:
        state = self.state
        if state.tab == "compare":
            return [choice(state.param.family)]
        methods = [(colour.ESTIMATORS[key], key) for key in colour.estimators_for(state.mode)]
        fitting = None
        if methods:
            method = choose(
                "method",
                "Estimator",
                methods,
                state.recipe.method,
                partial(setattr, state, "method"),
            )
            fitting = Menu(
                "fitting",
                f"Fit by {colour.ESTIMATORS[state.recipe.method]}",
                [method, choice(state.param.family)],
            )
        return [choice(state.param.mode), fitting, slider(state.param.strength)]

    def _actions(self) -> Blocks:
        state = self.state
        ready, has_table = state.finished is not None, state.mode != "gradient"
        saves = [
            Button("jpeg", "The picture, as JPEG", partial(self._save, ".jpg"), enabled=ready),
            Button("png", "The picture, as PNG", partial(self._save, ".png"), enabled=ready),
            Button(
                "cube",
                "The look-up table, as .cube",
                partial(self._save, ".cube"),
                enabled=ready and has_table,
            ),
            Text(
                "Full size, at the present strength." if has_table else NO_TABLE,
                "note",
            ),
        ]
        return [
            state.progress() or self._saver.progress(),
            Button("swap", "Swap", state.swap, hint="Exchange the picture and the reference"),
            picture_drop(
                "drop-photo",
                "Open a picture",
                "Recolour this picture",
                partial(state.take, "photo"),
            ),
            picture_drop(
                "drop-reference",
                "Open a reference",
                "Take the colours of this one",
                partial(state.take, "reference"),
            ),
            Menu("download", "Download", saves) if state.tab == "transfer" else None,
        ]

    def _save(self, suffix: str) -> None:
        if (result := self.state.finished) is None:
            return
        picture, last = result.recipe.photo.picture, result.states[-1]
        strength = self.state.strength

        def make() -> bytes:
            if suffix == ".cube":
                return last.cube(strength)
            rgb = last.apply(picture.levels(), strength)[..., :3]
            return picture_file(replace(picture, rgb=rgb), suffix)

        self._saver.save(f"{PurePath(picture.name).stem}-recoloured{suffix}", make)
