"""The unit in which a page shows the half-plane's distances, lengths, radii and γ."""

from raolab.core.geometry.scales import to_scale
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.state import State

_NAMES = {"fisher-rao": "Fisher–Rao", "paper": "2014 scale"}
_PHRASES = {"fisher-rao": "Fisher–Rao units", "paper": "the 2014 scale, Fisher–Rao over √2"}


def with_unit(words: str, scale: str) -> str:
    """A title or a label, followed by the name of its unit."""
    return f"{words} ({_NAMES[scale]})"


class Scale:
    """Shows lengths that are in Fisher–Rao units already."""

    @property
    def unit(self) -> str:
        return "fisher-rao"

    def shown(self, length: float, power: int = 1) -> float:
        """A stored length, or its `power`, in the unit on show."""
        return float(length)

    def label(self, words: str) -> str:
        return with_unit(words, self.unit)

    def note(self, *symbols: str) -> str:
        """A sentence that gives the unit of some symbols, for a table whose header has no room."""
        verb = "are" if len(symbols) > 1 else "is"
        return f"{' and '.join(symbols)} {verb} in {_PHRASES[self.unit]}."


FISHER_RAO = Scale()


class Units(State, Scale):
    """The choice of a scale, which a page's tabs share. Other fields always hold the paper's."""

    scale = Option(
        {name: scale for scale, name in _NAMES.items()},
        label="Unit",
        hint="The unit of d and γ. The 2014 paper's distance is Fisher–Rao distance over √2",
    )

    @property
    def unit(self) -> str:
        return self.scale

    def shown(self, length: float, power: int = 1) -> float:
        return float(to_scale(length, self.scale, power))
