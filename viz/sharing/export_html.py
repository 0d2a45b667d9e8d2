"""A recorded animation as one HTML file, which needs no server and no network."""

import gzip
import html
import re
from base64 import b64encode
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Any

from raolab.viz.figure.controls import Button, Player, Toggle
from raolab.viz.figure.layers import Dots, Handle, Layer, Lines, caption_of
from raolab.viz.figure.live import LiveFigure
from raolab.viz.figure.scene import Block, Group, Plot, Table, Text, Thumbnail
from raolab.viz.figure.static_style import font_faces, variables
from raolab.viz.figure.wire import Packet
from raolab.viz.sharing.export_figures import is_invitation
from raolab.viz.sharing.export_recording import Recording


def standalone_page(title: str, recording: Recording) -> bytes:
    frames = []
    for at, scene in enumerate(recording.scenes):
        shown = _inert(scene, recording, at)
        if isinstance(shown, Group) and shown.style != "page":
            shown = Group("page", [Text(title, "title"), shown])
        frames.append(shown)
    # One packet for all frames holds each array once. In base 64, no text can close its element.
    packet = gzip.compress(Packet(Group("frames", frames)).to_bytes(), compresslevel=4)
    page = Template(Path(__file__).with_suffix(".html").read_text("utf-8")).substitute(
        title=html.escape(title),
        style="\n".join([font_faces(prose=False), variables(), *LiveFigure._stylesheets]),
        script=LiveFigure._esm,
        packet=b64encode(packet).decode(),
    )
    return page.encode()


def _inert(block: Block | None, recording: Recording, at: int) -> Block | None:
    """The block with nothing left in it that would need Python."""
    match block:
        # Pictures to choose from are controls, and may be others of the user's own.
        case Group() if block.style != "choices":
            children = [
                Text(child.label, "legend")
                if block.style == "multiple" and isinstance(child, Button | Toggle)
                else _inert(child, recording, at)
                for child in block.children
            ]
            return replace(block, children=children) if any(children) else None
        case Plot():
            plot = recording.steady(block)
            layers = [mark for layer in plot.layers for mark in _marks(layer)]
            camera = plot.camera and replace(plot.camera, locked=True)
            return _deaf(plot, layers=layers, camera=camera, cursor="")
        case Player() if block.id == recording.player.id:
            frames, pace = len(recording.scenes), recording.frames_per_second
            return _deaf(
                block, frames=frames, frame=at, frames_per_second=pace, stride=1, autoplay="once"
            )
        case Text() if block.role != "lead":
            return _without_invitations(block)
        case Table() | Thumbnail(on_press=None):
            return _deaf(block)
    return None


def _deaf(node: Any, **changes: Any) -> Block:
    callbacks = {name: None for name in vars(node) if name.startswith("on_")}
    block: Block = replace(node, **callbacks, **changes)
    return block


def _marks(layer: Layer) -> list[Layer]:
    match layer:
        case Handle():
            dot = Dots(layer.place, layer.colour, radius=5, hollow=layer.shape == "ring")
            return [dot, caption_of(layer)]
        case Dots():
            return [replace(layer, id="", on_hover=None, on_pick=None, on_drag=None)]
        case Lines():
            return [replace(layer, grips="")]
    return [layer]


def _without_invitations(text: Text) -> Text | None:
    if not isinstance(text.spans, str):
        spans = [span for span in text.spans if not is_invitation(span)]
        return replace(text, spans=spans)
    if text.role in ("title", "heading"):
        return text
    kept = [part for part in re.split(r"(?<=\.) ", text.spans) if not is_invitation(part)]
    return replace(text, spans=" ".join(kept)) if kept else None
