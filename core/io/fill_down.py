"""Names that are written once, on the first row of their block, as in a pivot table."""

from collections.abc import Mapping

import numpy as np

from raolab.core.arrays import Indices, Mask
from raolab.core.io.cells import Cells, as_text, blank, distinct
from raolab.core.io.kinds import KEY_WORDS, LABEL_WORDS, common_unit, words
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
        codes, values = distinct(cells.filter(own))
        repeats = (np.diff(codes) == 0).any()
        # So does one that comes back later, if it stands beside most of the other's blocks.
        reach = 2 * len(codes) if len(values) < len(codes) else 0
        blocks = [
            theirs
            for other, theirs in starts.items()
            if other != name
            and not (own & ~theirs).any()
            and (other in left or repeats or theirs.sum() < reach)
        ]
        if blocks:
            bounds = min(blocks, key=np.count_nonzero)
        elif not repeats and (_is_called(name, KEY_WORDS) or set(left) <= set(starts)):
            bounds = own
        else:
            continue
        source = _last_of(bounds)
        found[name] = cells.take(source), np.flatnonzero(own[source] & ~own)
    return found


def _is_called(name: str, vocabulary: set[str]) -> bool:
    """The last word decides: "Sample no" names a sample, and "Sample weight" measures it."""
    telling = [word for word in words(name) if word not in ("no", "nr", "number", "code", "name")]
    return bool(vocabulary & set(telling[-1:]))


def _last_of(starts: Mask) -> Indices:
    return np.maximum.accumulate(np.where(starts, np.arange(len(starts)), 0))


def _names_blocks(name: str, cells: Cells) -> bool:
    if list(blank(cells[:20])[:1]) != [False] or blank(cells[:20]).mean() < 0.4:
        return False
    filled = ~blank(cells)
    if filled.sum() < 2 or (filled[1:] & filled[:-1]).sum() > 0.2 * filled.sum():
        return False
    names = as_text(cells.filter(filled))
    if _is_called(name, KEY_WORDS | LABEL_WORDS):
        return True
    if not look_like_numbers(names).any():
        return not common_unit(names)
    # Other numbers are measurements that were taken less often, unless they count the blocks.
    return bool((np.diff(parse_numbers(names, ".")) == 1).all())
