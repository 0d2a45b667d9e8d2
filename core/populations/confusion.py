"""Reading a confusion matrix of many classes. Its rows are true classes, its columns given ones."""

import numpy as np

from raolab.core.arrays import Floats, Indices

# A class joins the last few that were placed, unless another pair is confused much more often.
_NEIGHBOURS, _PULL = 3, 4.0


def _mistake_shares(counts: Indices) -> Floats:
    """Each cell's share of its row, with zeros on the diagonal."""
    shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    np.fill_diagonal(shares, 0)
    return shares


def confusion_order(counts: Indices) -> list[int]:
    """An order in which classes that are confused stand together, the worst pair first.

    It is greedy, and our own. Classes without mistakes come last, in their given order.
    """
    shares = _mistake_shares(counts)
    links, order, left = shares + shares.T, list[int](), list(range(len(counts)))
    while left:
        to_last = links[np.ix_(left, order[-_NEIGHBOURS:])].max(axis=1, initial=0)
        among_left = links[np.ix_(left, left)].max(axis=1)
        # The tiny term keeps a class with any mistake ahead of those with none.
        claims = np.maximum(_PULL * to_last, among_left) + 1e-9 * links[left].sum(axis=1)
        order.append(left.pop(int(claims.argmax())))
    return order
