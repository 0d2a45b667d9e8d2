"""The plot of the samples, with the truth and the start as ellipses to drag."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations.problem import Pose, Problem
from raolab.viz.scene.blocks import Plot
from raolab.viz.scene.layers import Box, Drag, Handle, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.elliptical.parts import cloud_plot, ellipses
from raolab.viz.views.estimate.setup import REACH, Setup


def cloud(
    setup: Setup,
    description: str,
    layers: Sequence[Layer],
    on_click: Callable[[Floats], None] | None = None,
) -> Plot:
    problem = setup.problem
    layers = [
        *layers,
        Lines([problem.start_law.ellipse(0.5, problem.axes)], "muted", dash=(2, 3)),
        *ellipses(problem.true_law, problem.axes, "ink", 1.6, (6, 4)),
        *pose_handles(setup, "truth", "ink"),
        *pose_handles(setup, "start", "muted"),
    ]
    unit = "" if problem.stretch == 1 else f", in units of {problem.stretch:g}"
    names = [f"coordinate {axis + 1}{unit}" for axis in problem.axes]
    box = _frame(problem)
    return cloud_plot("cloud", description, box, layers, names, "cloud", on_click=on_click)


def _frame(problem: Problem) -> Box:
    outlines = [law.ellipse(0.5, problem.axes) for law in (problem.true_law, problem.start_law)]
    middle = np.array(problem.truth.centre)
    points = np.vstack([*outlines, middle + 2.4 * (outlines[0] - middle)])
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    margin = 0.1 * max(right - left, top - bottom)
    return Box(left - margin, right + margin, bottom - margin, top + margin)


def pose_handles(setup: Setup, which: str, colour: Colour) -> list[Handle]:
    """The centre and the two knobs of the "truth" or the "start"."""
    pose: Pose = getattr(setup.edits.now, which)
    # A known centre is the truth's, wherever the start was left.
    pinned = which == "start" and setup.unknown == "scatter"
    shift = np.subtract(setup.edits.now.truth.centre, pose.centre) if pinned else np.zeros(2)

    def dragging(change: Callable[[Pose, Floats], Pose]) -> Callable[[Drag], None]:
        def move(drag: Drag) -> None:
            before = setup.edits.before(drag.gesture)
            place = np.clip(drag.place - shift, -REACH, REACH)
            changed = {which: change(getattr(before, which), place)}
            setup.edits.record(replace(before, **changed), drag.gesture)  # type: ignore[arg-type]

        return move

    knobs = [
        Handle(
            f"{which}-{name}",
            shift + place,
            f"Stretch and turn the {which}",
            dragging(change),
            colour=colour,
            shape="knob",
        )
        for name, place, change in (
            ("tip", pose.tip, Pose.with_tip),
            ("side", pose.side, Pose.with_side),
        )
    ]
    centre = Handle(
        which,
        np.array(pose.centre),
        f"Move the {which}",
        dragging(Pose.moved_to),
        colour=colour,
        caption=which,
    )
    return knobs if pinned else [centre, *knobs]
