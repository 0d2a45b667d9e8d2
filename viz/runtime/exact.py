"""What typing into a box, and snapping a drag, do to a slider, a player or a handle."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.viz.scene.blocks import Axis, Plot
from raolab.viz.scene.controls import Player, Slider
from raolab.viz.scene.exact import ExactValues, Quantity, in_full
from raolab.viz.scene.layers import Drag, Handle, Layer

#: Round values lie at most this far apart on the screen, and at least a fifth as far.
_SNAP_PIXELS = 48


def with_exact_values(plot: Plot) -> Plot:
    """The plot, in which a handle that names no numbers of its own is typed along the axes."""

    def quantity(axis: Axis | None, name: str, value: float) -> Quantity:
        axis = axis or Axis()
        lowest = 1e-12 if axis.scale == "log" else -1e12
        return Quantity(axis.label or name, value, (lowest, 1e12), whole=axis.scale == "count")

    def completed(layer: Layer) -> Layer:
        if not isinstance(layer, Handle) or layer.exact:
            return layer
        both = list(map(quantity, (plot.x, plot.y), "xy", layer.place))
        return replace(
            layer, exact=ExactValues(both, lambda to: layer.on_drag(Drag(to, 0, to[None])))
        )

    if all(layer.exact for layer in plot.layers if isinstance(layer, Handle)):
        return plot
    return replace(plot, layers=list(map(completed, plot.layers)))


def take_typed(block: object, texts: Sequence[str | None]) -> None:
    """Give a block the numbers in its boxes. None stands for a box that was left as it was."""
    match block, texts:
        case Slider() as slider, [str(text)]:
            quantity = Quantity(slider.label, slider.value, slider.bounds, whole=slider.whole)
            slider.on_set(quantity.read(text))
        case Player() as player, [str(text)]:
            frame = _frame_at(player, text)
            player.on_seek(frame if frame < player.frames - 1 else None)
        case Handle(exact=ExactValues() as exact), _:
            pairs = zip(exact.quantities, texts, strict=True)
            exact.move(np.array([q.value if text is None else q.read(text) for q, text in pairs]))


def _frame_at(player: Player, text: str) -> int:
    name, first, each = player.timeline.name, player.timeline.first, player.timeline.frames
    bounds = first, first + (player.frames - 1) / each
    frame = (Quantity(name, first, bounds, whole=each == 1).read(text) - first) * each
    if abs(frame - round(frame)) > 1e-3:
        below, above = (f"{first + (math.floor(frame) + k) / each:.6g}" for k in (0, 1))
        raise InputError(
            f"No frame has {name} = {in_full(first + frame / each)}. "
            f"The nearest have {below} and {above}."
        )
    return round(frame)


def _changes(exact: ExactValues, place: Floats, pixel: Floats) -> Floats:
    """By how much each value changes over a pixel, in rows for across and for up."""
    here = np.asarray(exact.at(place))
    ahead, behind = (
        np.array([side * (exact.at(place + side * shift) - here) for shift in np.diag(pixel)])
        for side in (1, -1)
    )
    # On one side a value may jump, as an angle does, or stand still at the edge of a map.
    is_smooth = (behind == 0) | ((ahead != 0) & (np.abs(ahead) < np.abs(behind)))
    return np.where(is_smooth, ahead, behind)


def _steps(exact: ExactValues, values: Floats, changes: Floats) -> list[float]:
    # Beyond the edge of a map nothing changes, and a value keeps its first digits.
    longest = _SNAP_PIXELS * np.linalg.norm(changes, axis=0)
    return [
        quantity.round_step(max(span, 1e-12 * abs(value)) if span else abs(value) / 10 or 1)
        for quantity, value, span in zip(exact.quantities, values, longest, strict=True)
    ]


def _move_to_round(exact: ExactValues, values: Floats, steps: Sequence[float]) -> None:
    exact.move(np.array(list(map(Quantity.snapped, exact.quantities, values, steps))))


def snap(exact: ExactValues, place: Floats, pixel: Floats) -> None:
    """Move to the round values nearest a place. `pixel` is a pixel's size there, across and up."""
    values = np.asarray(exact.at(place), float)
    _move_to_round(exact, values, _steps(exact, values, _changes(exact, place, pixel)))


def nudge(exact: ExactValues, place: Floats, pixel: Floats, towards: Floats) -> None:
    """Move on to the next round number of the value that changes most in a direction."""
    values = np.array([quantity.value for quantity in exact.quantities], float)
    changes = _changes(exact, place, pixel)
    steps = _steps(exact, values, changes)
    along = towards @ changes
    shares = np.abs(along) / np.linalg.norm(changes, axis=0).clip(1e-300)
    if shares[at := int(shares.argmax())] > 1e-3:
        sign = np.sign(along[at])
        values[at] = sign * (math.floor(sign * values[at] / steps[at] + 1e-6) + 1) * steps[at]
        _move_to_round(exact, values, steps)
