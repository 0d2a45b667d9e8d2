"""Which columns of a table of summaries hold each band's mean, sd and n, by their names."""

import re
from collections.abc import Callable, Hashable, Sequence

from raolab.core.errors import InputError

_WORDS = {
    "mean": ("mean", "means", "avg", "average", "mu", "μ"),
    "sd": ("sd", "sds", "std", "sigma", "σ"),
    "n": ("n", "count", "size", "len"),
    # Summaries that are easily given in place of those.
    "other": ("var", "variance", "se", "sem", "stderr", "median", "min", "max", "sum"),
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words}
_LONG_SD = re.compile(r"(?i:st(d|andard)?[\W_]*dev(iation)?)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")

#: For each band by name, the places of its mean, its sd and, if the table has it, its n.
Layout = dict[str, tuple[int, ...]]


def layout_by_name(names: Sequence[Hashable], expected: Sequence[str]) -> Layout | None:
    """The layout that names such as `x_mean`, `sd_x` or `("x", "std")` give.

    It is None if they leave it open and do not contradict the `expected` roles, repeated for each
    band. An n that all bands share may stand in one column.
    """
    texts = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
    words = [
        [word.casefold() for word in _WORD.findall(_LONG_SD.sub(" sd ", text))] for text in texts
    ]
    # A band may itself be called "size" or "mean speed", so all names are read in the same way.
    for pick in (max, min):
        if layout := _layout([_split(each, pick) for each in words]):
            return layout
    for place, (text, each) in enumerate(zip(texts, words, strict=True)):
        # "max speed" may well be a mean, but "speed max" is none.
        telling = [w for w in each if _ROLES.get(w) in ("mean", "sd")] + each[-1:]
        roles, due = {_ROLES[w] for w in telling if w in _ROLES}, expected[place % len(expected)]
        if roles and due not in roles:
            raise InputError(
                f"Column {text!r} stands where X should have a band's {due}, and the names do not "
                "say how else to pair the columns. Give each band the columns <band>_mean, "
                "<band>_sd and, for every band or none, <band>_n."
            )
    return None


def _split(words: list[str], pick: Callable[[list[int]], int]) -> tuple[str, str]:
    """A name's band and role. `pick` chooses among the places of words that could be the role."""
    places = [place for place, word in enumerate(words) if word in _ROLES]
    if not places:
        return "", "other"
    place = pick(places)
    return " ".join(words[:place] + words[place + 1 :]), _ROLES[words[place]]


def _layout(columns: list[tuple[str, str]]) -> Layout | None:
    """None unless every column is used, and every band has the same roles."""
    places = {column: place for place, column in enumerate(columns)}
    bands = [band for band, role in columns if role == "mean"]
    if len(sizes := [place for (_, role), place in places.items() if role == "n"]) == 1:
        shared = columns[sizes[0]][0] not in bands
        places |= {(band, "n"): sizes[0] for band in bands if shared}
    roles = ("mean", "sd", "n") if sizes else ("mean", "sd")
    if any((band, role) not in places for band in bands for role in roles):
        return None
    layout = {band: tuple(places[band, role] for role in roles) for band in bands}
    used = {place for each in layout.values() for place in each}
    return layout if len(used) == len(columns) else None
