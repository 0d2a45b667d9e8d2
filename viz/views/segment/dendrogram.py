"""The top of a merge tree, drawn with the cut that leaves K regions."""

from collections.abc import Callable, Mapping
from itertools import accumulate

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.imaging.segmentation.tree import Merge
from raolab.viz.scene.blocks import Axis, Plot
from raolab.viz.scene.layers import Box, Dots, Label, Layer, Lines

# Merges that cost less are drawn at this height, since the axis is logarithmic.
_LEAST_COST = 1e-3
# The room below the lowest fork and above the highest, as a factor.
_ROOM = 2


def dendrogram(
    merges: Mapping[int, Merge], regions: int, leaves: int, choose: Callable[[int], None]
) -> Plot:
    """`merges` are by the number of regions before them. A click chooses the K at its height."""
    shown = {k: merges[k] for k in sorted(merges, reverse=True) if k <= leaves}
    description, y = "The merge tree, and the cut through it", Axis("cost of merging", "log")
    if not shown:
        return Plot("tree", description, Box(0, 1, 0.1, 10), [], y=y)
    # Each fork is drawn a little above the one before it at least, so that a cut can part them.
    costs = (max(merge.cost, _LEAST_COST) for merge in shown.values())
    heights = accumulate(costs, lambda below, cost: max(1.07 * below, cost))
    forks = dict(zip(shown, heights, strict=True))
    floor, top = min(forks.values()) / _ROOM, max(forks.values()) * _ROOM
    order = _leaf_order(list(shown.values()))
    region_of = {label: label for label in order}
    for k, merge in reversed(shown.items()):
        if k > regions:
            region_of[merge.gone] = region_of[merge.kept]

    tips = {label: (float(at), floor) for at, label in enumerate(order)}
    layers: list[Layer] = []
    cut = np.sqrt(forks.get(regions + 1, floor) * forks.get(regions, top))

    def rise(label: int, height: float) -> None:
        x, start = tips[label]
        turn = min(max(cut, start), height)
        layers.append(Lines([np.array([[x, turn], [x, height]])], "faint", width=1.5))
        if turn > start:
            layers.append(Lines([np.array([[x, start], [x, turn]])], region_of[label], width=2.5))

    for k, (kept, gone, _) in shown.items():
        rise(kept, forks[k])
        rise(gone, forks[k])
        left, right = tips[kept][0], tips.pop(gone)[0]
        bar, joined = [np.array([[left, forks[k]], [right, forks[k]]])], k > regions
        layers.append(Lines(bar, region_of[kept] if joined else "faint", width=1.5 + joined))
        tips[kept] = (left + right) / 2, forks[k]
    # Strokes may keep several branches apart to the top.
    for label in tips:
        rise(label, top)

    box = Box(-0.7, len(order) + 0.4, floor / 1.3, top)
    ends = np.array([[at, floor] for at in range(len(order))])
    layers += [
        Dots(ends, np.array([region_of[label] for label in order]), radius=4),
        Lines([np.array([[box.left, cut], [box.right, cut]])], "ink", dash=(5, 4)),
        Label(np.array([box.right, cut]), f"K = {regions}", "ink", offset=(-6, -9), align="right"),
    ]

    def click(place: Floats) -> None:
        choose(min(forks) - 1 + sum(bool(height > place[1]) for height in forks.values()))

    return Plot("tree", description, box, layers, y=y, on_click=click, cursor="pointer")


def _leaf_order(merges: list[Merge]) -> list[int]:
    """The labels in an order in which no two branches cross."""
    groups = {label: [label] for merge in merges for label in (merge.kept, merge.gone)}
    for kept, gone, _ in merges:
        groups[kept] += groups.pop(gone)
    return [label for group in groups.values() for label in group]
