"""What of an exhibit's state goes into links and workspaces, and how it is checked coming back."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.viz.figure.files import Source

Value = TypeVar("Value")
#: Turns stored JSON into a value, or raises an InputError.
Check: TypeAlias = Callable[[Any], Value]


@dataclass(frozen=True)
class Field:
    get: Callable[[], Any]
    set: Callable[[Any], None]
    #: It tells of the user's data, so a workspace holds it and a link does not.
    private: bool = False


#: Fields by name. A name is part of the stored format, and must not change.
Fields: TypeAlias = Mapping[str, Field]


def plain(value: Any) -> Any:
    """As JSON would give it back. Files stay as they are, for the workspace to pack."""
    if isinstance(value, Source):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def attribute(owner: object, name: str, check: Check[Any], private: bool = False) -> Field:
    return Field(
        partial(getattr, owner, name), lambda value: setattr(owner, name, check(value)), private
    )


def parameters(owner: param.Parameterized, *names: str) -> Fields:
    """The named parameters or, if none are named, all."""
    chosen = names or [name for name in owner.param if name != "name"]
    return {name: attribute(owner, name, _like(owner.param[name])) for name in chosen}


def joined(own: Sequence[Fields], **parts: Sequence[Fields]) -> list[Fields]:
    """Several parts' phases as one series. A part's name comes before those of its fields."""
    phases = [dict(phase) for phase in own]
    for part, theirs in parts.items():
        phases += [{} for _ in range(len(theirs) - len(phases))]
        for phase, named in zip(phases, theirs, strict=False):
            phase |= {f"{part}.{name}": field for name, field in named.items()}
    return list(phases)


def _like(parameter: "param.Parameter[Any]") -> Check[Any]:
    if isinstance(parameter, param.Selector):
        return one_of(list(parameter.objects))
    if isinstance(parameter, param.Boolean):
        return one_of((False, True))
    check = whole() if isinstance(parameter, param.Integer) else real()
    return optional(check) if parameter.allow_None else check


def one_of(options: Collection[Value]) -> Check[Value]:
    def check(value: Any) -> Value:
        for option in options:
            if plain(option) == value:
                return option
        raise InputError("not one of the choices")

    return check


def real(low: float = -1e100, high: float = 1e100) -> Check[float]:
    def check(value: Any) -> float:
        if not (isinstance(value, int | float) and math.isfinite(value) and low <= value <= high):
            raise InputError("out of range")
        return float(value)

    return check


def whole(low: int = 0, high: int = 2**31) -> Check[int]:
    return lambda value: one_of([int(real(low, high)(value))])(value)


def text(value: Any) -> str:
    if not isinstance(value, str) or len(value) > 1000:
        raise InputError("not a short text")
    return value


def optional(check: Check[Value]) -> Check[Value | None]:
    return lambda value: None if value is None else check(value)


def several(check: Check[Value], most: int = 100_000) -> Check[tuple[Value, ...]]:
    def check_all(values: Any) -> tuple[Value, ...]:
        if not isinstance(values, list) or len(values) > most:
            raise InputError("not a list, or too long")
        return tuple(map(check, values))

    return check_all


def some_of(options: Collection[Value]) -> Check[tuple[Value, ...]]:
    return lambda values: tuple(dict.fromkeys(several(one_of(options))(values)))


def two_axes(dimension: int) -> Check[list[int]]:
    def check(value: Any) -> list[int]:
        across, up = some_of(range(max(dimension, 2)))(value)
        return [across, up]

    return check


def array(shape: Sequence[int | None], reach: float = 1e12, most: int = 100_000) -> Check[Floats]:
    """None in `shape` stands for any length, up to `most`."""

    def check(value: Any) -> Floats:
        numbers = np.array(value, np.float64)
        numbers = numbers if numbers.size else numbers.reshape([length or 0 for length in shape])
        fits = numbers.ndim == len(shape) and all(
            found == wanted or (wanted is None and found <= most)
            for found, wanted in zip(numbers.shape, shape, strict=True)
        )
        if not (fits and (np.abs(numbers) <= reach).all()):
            raise InputError("the wrong shape, or out of range")
        return numbers

    return check


def normals(shape: Sequence[int | None], most: int = 100_000) -> Check[Floats]:
    """Points of the half-plane; `shape` leaves out their last axis."""

    def check(value: Any) -> Floats:
        points = array((*shape, 2), 1e30, most)(value)
        if not (points[..., 1] > 1e-30).all():
            raise InputError("a standard deviation that is not above 0")
        return points

    return check


def file(value: Any) -> Source:
    """Only a workspace's own packing makes these, so no link can name a path."""
    if not isinstance(value, Source):
        raise InputError("not a file")
    return value
