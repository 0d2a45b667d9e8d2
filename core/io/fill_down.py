"""Names that are written once, on the first row of their block, as in a pivot table."""

from collections.abc import Mapping

import numpy as np

from raolab.core.arrays import Indices, Mask
from raolab.core.io.cells import Cells, as_text, blank, distinct
from raolab.core.io.kinds import KEY_WORDS, LABEL_WORDS, words
from raolab.core.io.numbers import look_like_numbers, parse_numbers


def filled_down(columns: Mapping[str, Cells]) -> dict[str, tuple[Cells, Indices]]:
    """The columns that name blocks, each filled in, with the rows that took a name from above.

    A blank label otherwise means that the class is to be predicted, so a label holds only within
    the block of the name that it stands beside.
    """
    sparse = [name for name, cells in columns.items() if _names_blocks(name, cells)]
    if not sparse:
        return {}
    order = list(columns)
    starts = {name: ~blank(columns[name]) for name in sparse}
    for name in order[:10]:
        if name not in starts:
            changes = np.diff(distinct(columns[name])[0], prepend=-1) != 0
            if changes.mean() <= 0.5:
                starts[name] = changes
    found = {}
    for name in sparse:
        cells, own, left = columns[name], starts[name], order[: order.index(name)]
        # A value that is written again for the next block describes blocks that another names.
        repeats = (np.diff(distinct(cells.filter(own))[0]) == 0).any()
        blocks = [
            theirs
            for other, theirs in starts.items()
            if other != name and (other in left or repeats) and not (own & ~theirs).any()
        ]
        if blocks:
            bounds = min(blocks, key=np.count_nonzero)
        elif not repeats and all(other in starts for other in left):
            bounds = own
        else:
            continue
        source = _last_of(bounds)
        found[name] = cells.take(source), np.flatnonzero(own[source] & ~own)
    return found


def _last_of(starts: Mask) -> Indices:
    return np.maximum.accumulate(np.where(starts, np.arange(len(starts)), 0))


def _names_blocks(name: str, cells: Cells) -> bool:
    if list(blank(cells[:20])[:1]) != [False] or blank(cells[:20]).mean() < 0.4:
        return False
    filled = ~blank(cells)
    if filled.sum() < 2 or (filled[1:] & filled[:-1]).sum() > 0.2 * filled.sum():
        return False
    names = as_text(cells.filter(filled))
    if not look_like_numbers(names).any() or set(words(name)) & (KEY_WORDS | LABEL_WORDS):
        return True
    # Other numbers are measurements that were taken less often, unless they count the blocks.
    return bool((np.diff(parse_numbers(names, ".")) == 1).all())
