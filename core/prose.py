"""Parts of the sentences that users read."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from itertools import takewhile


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
    """If any name has over `most` letters, all lose the words that they begin or end with alike.

    The last of the opening words stays, since it tends to say what a number counts.

    >>> distinctive(["Recording of May, take 1 (raw)", "Recording of May, take 12 (raw)"])
    ['…take 1…', '…take 12…']
    """
    if max(map(len, names), default=0) <= most or len(set(names)) < 2:
        return list(names)
    words = [name.split(" ") for name in names]
    start = max(_shared([each[:-1] for each in words]) - 1, 0)
    end = _shared([each[:start:-1] for each in words])
    kept = (" ".join(each[start : len(each) - end]) for each in words)
    return ["…" * (start > 0) + name + "…" * (end > 0) for name in kept]


def _shared(lists: Sequence[Sequence[str]]) -> int:
    """How many words they all begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"
