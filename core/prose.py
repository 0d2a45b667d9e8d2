"""Parts of the sentences that users read."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from os.path import commonprefix


def listed(names: Sequence[str], most: int) -> str:
    """The first `most` names, and how many are left, as in "a, b and 3 more"."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def joined(names: Sequence[str]) -> str:
    """All the names, as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """Says that there is no such name, and gives the nearest that there is, or else the choice."""
    opening = f"There is no {kind} called {shortened(name, 60)!r}."
    if near := get_close_matches(name, list(known), 1, 0.75):
        return f"{opening} Did you mean {near[0]}?"
    return f"{opening} Choose from: {listed(list(known), 40)}." if known else opening


def distinctive(names: Sequence[str], most: int = 20) -> list[str]:
    """The names without the words that all begin or end with, if any has over `most` letters.

    >>> distinctive(["Recording of May, take 1 (raw)", "Recording of May, take 12 (raw)"])
    ['…1…', '…12…']
    """
    if len(set(names)) < 2 or max(map(len, names)) <= most:
        return list(names)
    start = commonprefix(list(names)).rfind(" ") + 1
    end = commonprefix([name[start:][::-1] for name in names]).rfind(" ") + 1
    return ["…" * (start > 0) + name[start : len(name) - end] + "…" * (end > 0) for name in names]


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"
