"""What the user has done to a scene of the Classify view, as a list of edits.

Links store the list, not the populations, and replay it on the preset when they are opened. An
edit is JSON: its name, then its arguments, as in `["add", 2, [0.5, 1.25]]`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Self, TypeAlias

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.viz.runtime.fields import NORMALS, Array, Field, Flag, Integer, ListOf, Number, String
from raolab.viz.runtime.view import Visit
from raolab.viz.scene.palette import CLASS_COLOURS
from raolab.viz.views.plane.arrangement import MADE_UP, MAX_DRAWS, MAX_POPULATIONS, Arrangement
from raolab.viz.views.plane.presets import PRESETS

Edit: TypeAlias = Sequence[Any]

MAX_EDITS = 3000

_INDEX, _SEED, _SIZE = Integer(), Integer(), Integer(1, (1, MAX_DRAWS))
#: It stands for a point of the scene's own family.
_POINT = Array()
_GAMMA = Number(1, (1e-8, 20))
#: For each edit, the method that carries it out, and what each argument may be.
_EDITS: dict[str, tuple[Callable[..., Arrangement], list[Field[Any]]]] = {
    "centre": (Arrangement.with_centre, [_INDEX, _POINT, Flag(False)]),
    "gamma": (Arrangement.with_gamma, [_INDEX, _GAMMA, Flag(False)]),
    "refit": (Arrangement.refitted, []),
    "move": (Arrangement.with_population_at, [_INDEX, _POINT]),
    "add": (Arrangement.with_populations, [_INDEX, _POINT]),
    "draw": (Arrangement.with_draws, [_INDEX, _SIZE, _SEED]),
    "delete": (Arrangement.without_population, [_INDEX]),
    "add class": (Arrangement.with_class, [_POINT, _GAMMA, _SIZE, _SEED]),
    "remove class": (Arrangement.without_class, [_INDEX]),
    "rename": (Arrangement.with_name, [_INDEX, String()]),
    # Links of format 1 hold every population.
    "replace": (
        Arrangement.with_contents,
        [
            ListOf(Integer(0, (0, CLASS_COLOURS - 1))),
            Array((), NORMALS, shape=(None, 2), max_length=MAX_POPULATIONS),
            ListOf(_INDEX),
            ListOf(Flag(False)),
            ListOf(Integer(0, (MADE_UP, MAX_POPULATIONS))),
        ],
    ),
}


def _applied(arrangement: Arrangement, edit: Edit) -> Arrangement:
    method, kinds = _EDITS[edit[0]]
    readers = (arrangement.space.checked if kind is _POINT else kind.load for kind in kinds)
    return method(arrangement, *(read(x) for read, x in zip(readers, edit[1:], strict=True)))


def _commute(a: Edit, b: Edit) -> bool:
    """Whether two edits are drags that give the same result in either order."""
    if {a[0], b[0]} <= {"centre", "gamma"}:
        return bool(a[-1] == b[-1])  # The populations follow in both, or in neither.
    return bool(a[0] == b[0] == "move")


@dataclass(frozen=True)
class Edited:
    """Some edits, and the arrangement that they make.

    The last few may be drags that commute. Among those, a new drag replaces an earlier one of the
    same thing, so that the list stays short.
    """

    edits: tuple[Edit, ...]
    now: Arrangement = field(compare=False)
    #: How many edits came before those drags, and the arrangement then.
    settled: int = field(compare=False)
    base: Arrangement = field(compare=False)
    #: Every move of a drag starts from this object, and only the first has to replay anything.
    _without: dict[int, Arrangement] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def replay(cls, preset: str, edits: Sequence[Edit] = ()) -> Self:
        _check_count(edits)
        now = reduce(_applied, edits, PRESETS[preset]().arrangement)
        return cls(tuple(edits), now, len(edits), now)

    def then(self, edit: Edit) -> "Edited":
        edits, settled, base, now = list(self.edits), self.settled, self.base, self.now
        if not (edits[settled:] and _commute(edits[-1], edit)):
            settled, base = len(edits), now
        for at in range(settled, len(edits)):
            if edits[at][:2] == edit[:2]:
                del edits[at]
                if at not in self._without:
                    self._without[at] = reduce(_applied, edits[settled:], base)
                now = self._without[at]
                break
        _check_count(edits := [*edits, edit])
        return Edited(tuple(edits), _applied(now, edit), settled, base)


def _check_count(edits: Sequence[Edit]) -> None:
    if len(edits) > MAX_EDITS:
        raise InputError(f"This page holds at most {MAX_EDITS:,} edits of one scene.")


class Edits(Field[Mapping[str, Edited]]):
    """Each preset's edits, by its name."""

    def dump(self, value: Mapping[str, Edited]) -> Any:
        return {preset: list(edited.edits) for preset, edited in value.items()}

    def load(self, stored: Any) -> Mapping[str, Edited]:
        scenes = {preset: Edited.replay(preset, edits) for preset, edits in stored.items()}
        for edited in scenes.values():
            edited.now.rule("riemannian")  # Points that cannot be fitted are refused here.
        return scenes


def visit_scene(preset: str, edits: Sequence[Edit], test_point: Floats, **fields: object) -> Visit:
    """The way to the Classify view, with an edited preset and any of the view's other fields."""
    scene = {"edits": {preset: edits}, "test_points": {preset: test_point.tolist()}}
    view = {"preset_name": preset, **scene, **fields}
    return Visit("plane", {f"classify.{name}": value for name, value in view.items()})
