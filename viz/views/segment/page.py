"""The Segment page's controls and layout."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import Fields
from raolab.viz.figure.saving import Saver
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Text
from raolab.viz.scene.controls import Button, Menu, choice, choose, toggle
from raolab.viz.scene.layout import back_to
from raolab.viz.views.common.images.files import labels_file, overlay_file
from raolab.viz.views.common.images.parts import picture_drop, texture_picks
from raolab.viz.views.segment import views
from raolab.viz.views.segment.memory import fields
from raolab.viz.views.segment.state import MOST_REGIONS, SegmentState


class SegmentPage(Exhibit):
    def __init__(self) -> None:
        super().__init__()
        self.state = SegmentState()
        self._saver = Saver(self.downloads)

    @property
    def holds_work(self) -> bool:
        return self.state.own is not None or self.state.all_strokes[False].edited

    def memory(self) -> Sequence[Fields]:
        return fields(self.state)

    def advance(self) -> None:
        self.state.advance()
        if error := self._saver.advance():
            self.state.refusal = str(error)

    def scene(self) -> Block:
        state = self.state
        progress = state.progress() or self._saver.progress()
        if state.tab == "segment":
            content = views.forming(state, state.subject, self.viewports)
            # In this tab's full toolbar these would start a second line, and move the picture.
            foot = Group("toolbar", [self._back(), progress])
            content, progress = replace(content, side=[*(content.side or ()), foot]), None
        else:
            content = (views.compare if state.tab == "compare" else views.stages)(
                state, state.subject
            )
        content = replace(
            content,
            controls=self._controls(),
            actions=[progress, *self._actions()],
            drawer=self._brushes() if state.painting and state.tab == "segment" else (),
            alert=state.alert(),
        )
        return content.page(choice(state.param.tab, "tabs"), state.tab)

    def _controls(self) -> Blocks:
        state = self.state
        mosaic = [
            texture_picks("textures", "Textures", state.textures, state.pick_textures),
            choice(state.param.layout),
            Button(
                "shuffle", "Draw the borders anew", lambda: setattr(state, "seed", state.seed + 1)
            ),
        ]
        model = [
            choice(state.param.pipeline),
            choice(state.param.family),
            toggle(state.param.colour),
        ]
        shows = {
            name: key
            for name, key in state.param.show.get_range().items()
            if key != "errors" or not state.shows_own or state.show == key
        }
        return [
            self._picture_choice(),
            None if state.shows_own else Menu("mosaic", "Mosaic", mosaic),
            choice(state.param.regions),
            None if state.tab == "compare" else choice(state.param.method),
            Menu("model", "Model", model),
            choice(state.param.show, options=shows),
        ]

    def _picture_choice(self) -> Block | None:
        state = self.state
        if state.own is None:
            return None
        pictures = [*(each.subject for each in state.displaced), state.own]
        options = [("A mosaic", None), *((each.name, each) for each in pictures)]
        shown = state.own if state.shows_own else None
        return choose("subject", "Picture", options, shown, state.show_picture)

    def _back(self) -> Block | None:
        state = self.state
        if not (state.displaced and state.shows_own):
            return None
        earlier = state.displaced[-1].subject
        return back_to(earlier.name, partial(state.show_picture, earlier))

    def _actions(self) -> Blocks:
        state = self.state
        ready = state.film is not None and not state.busy
        saves = [
            Button(
                "labels",
                "Labels, as PNG",
                partial(self._save, False),
                enabled=ready,
                hint="Each pixel's value is its region's number",
            ),
            Button("overlay", "Overlay, as PNG", partial(self._save, True), enabled=ready),
        ]
        return [
            toggle(state.param.painting, "button") if state.tab == "segment" else None,
            picture_drop("drop", "Open a picture", "Segment this picture", state.take),
            Menu("download", "Download", saves),
        ]

    def _brushes(self) -> Blocks:
        state, strokes = self.state, self.state.strokes
        offered = min(max(state.regions, state.brush) + 1, MOST_REGIONS)
        brush = choice(state.param.brush, "segments", {str(k + 1): k for k in range(offered)})
        hint: list[str | Span] = [
            Span(f"Paint region {state.brush + 1}", state.brush, swatch="dot", bold=True),
            " over what belongs together, and other regions over the rest.",
        ]
        clear = Button("clear", "Clear", lambda: strokes.record(()), enabled=bool(strokes.now))
        return [brush, Text(hint), Group("cluster end", [*strokes.buttons(), clear])]

    def _save(self, overlaid: bool) -> None:
        if (film := self.state.film) is None:
            return
        picture, frame = film.subject.picture, film.shots[-1].frame
        stem = PurePath(picture.name).stem
        if overlaid:
            self._saver.save(f"{stem}-overlay.png", lambda: overlay_file(picture, frame.labels()))
        else:
            self._saver.save(f"{stem}-labels.png", lambda: labels_file(frame.labels()))
