"""A confusion matrix whose cells can be picked."""

from collections.abc import Callable, Sequence

import numpy as np

from raolab.core.arrays import Indices
from raolab.viz.scene.blocks import Blocks, Matrix, Span, Text
from raolab.viz.scene.figure import Figure

_MAX_CLASSES = 60


def confusion_matrix(
    counts: Indices,
    names: Sequence[str],
    marked: Sequence[int] | None,
    pick: Callable[[int, int], None],
    title: str,
) -> Blocks:
    """`counts` has true classes down and given ones across. Of many, the most confused show.

    The title is for a saved figure. On a page, the caller puts a heading above.
    """
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = sorted(np.argsort(-mistakes, kind="stable")[:_MAX_CLASSES].tolist())
    totals, part = counts.sum(axis=1)[shown], counts[np.ix_(shown, shown)]
    cells = [
        (row, column, part[row, column], part[row, column] / totals[row])
        for row, column in np.argwhere(part)
    ]
    mark = None
    if marked and len(marked) == 2 and set(marked) <= set(shown):
        mark = shown.index(marked[0]), shown.index(marked[1])
    note = "Rows are the true classes, and columns what they were taken for."
    if len(shown) < len(names):
        note += f" These are the {len(shown)} most confused of {len(names):,}."
    matrix = Matrix(
        "confusion",
        [names[k] for k in shown],
        cells,
        mark,
        lambda at: pick(shown[at[0]], shown[at[1]]),
    )
    figure = Figure(
        matrix, title, legend=[Span(note)], hidden=("title", "legend"), style="column unboxed"
    )
    return [Text(note, "note"), figure]
