"""The kinds of value that a state can hold.

A field says once what a value may be. Its control, its place in links and workspaces, and undo all
follow from that. Values are never changed in place: an edit assigns a new one.
"""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, Self, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.viz.runtime.files import Source
from raolab.viz.scene.blocks import Block
from raolab.viz.scene.controls import Count, Picks, Slider, Toggle, choose
from raolab.viz.scene.exact import in_full

if TYPE_CHECKING:
    from raolab.viz.runtime.state import State

Value = TypeVar("Value")


class Traits(TypedDict, total=False):
    #: What its control is called, and the control's tooltip.
    label: str
    hint: str
    #: False if a change to it alone is no step to undo, as with a selection or a player's frame.
    undo: bool
    #: Undo leaves it as it is, as it does the tool in the user's hand.
    sticky: bool
    #: It can tell of the user's data, so a link leaves it out once the page holds a file of theirs.
    private: bool


class Field(Generic[Value]):
    def __init__(self, default: Value, **traits: Unpack[Traits]) -> None:
        self.default = default
        self.label, self.hint = traits.get("label", ""), traits.get("hint", "")
        self.sticky, self.private = traits.get("sticky", False), traits.get("private", False)
        self.undo = traits.get("undo", not self.sticky)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, state: None, owner: type) -> Self: ...
    @overload
    def __get__(self, state: "State", owner: type) -> Value: ...
    def __get__(self, state: "State | None", owner: type) -> Any:
        return self if state is None else state.values[self.name]

    def __set__(self, state: "State", value: Value) -> None:
        if not state.root.clips and (bounds := getattr(self, "bounds", None)):
            _refuse_outside(value, *bounds)
        state.values[self.name] = self.within_bounds(value)

    def within_bounds(self, value: Value) -> Value:
        return value

    def dump(self, value: Value) -> Any:
        """The value as JSON holds it. Files stay as they are, for a workspace to pack."""
        return value

    def load(self, stored: Any) -> Value:
        """The reverse of `dump`. It trusts nothing, and raises an exception of `REFUSALS`."""
        raise NotImplementedError

    def parse(self, written: Any) -> Value:
        """As `load`, for a value in a lesson, which may give an option by its name on screen."""
        return self.load(written)

    @property
    def expects(self) -> str:
        """What a lesson may write for it, in words."""
        return "what Copy as Markdown writes"

    def control(self, value: Value, change: Callable[[Any], None], **options: Any) -> Block:
        raise NotImplementedError(f"{self.name} has no control of its own.")


#: What `load` may raise for a stored value of the wrong form.
REFUSALS = (ValueError, TypeError, LookupError, AttributeError, OverflowError)


def _require(condition: object) -> None:
    if not condition:
        raise InputError("That value is out of range.")


def _refuse_outside(values: Any, lows: ArrayLike, highs: ArrayLike) -> None:
    columns = (each.flat for each in np.broadcast_arrays(values, lows, highs))
    for value, low, high in zip(*columns, strict=True):
        if not low <= value <= high:
            allowed = f"from {in_full(low)} to {in_full(high)}"
            raise InputError(f"“{in_full(value)}” is out of range. It must be a number {allowed}.")


class Flag(Field[bool]):
    expects = "true or false"

    def load(self, stored: Any) -> bool:
        _require(isinstance(stored, bool))
        return bool(stored)

    def control(self, value: bool, change: Callable[[Any], None], **options: Any) -> Block:
        return Toggle(self.name, self.label, value, change, hint=self.hint, **options)


class Number(Field[float]):
    def __init__(
        self,
        default: float = 0.0,
        bounds: tuple[float, float] = (-1e100, 1e100),
        *,
        step: float = 0.01,
        log: bool = False,
        **traits: Unpack[Traits],
    ) -> None:
        super().__init__(default, **traits)
        self.bounds, self.step, self.log = bounds, step, log

    def within_bounds(self, value: float) -> float:
        return float(min(max(value, self.bounds[0]), self.bounds[1]))

    def load(self, stored: Any) -> float:
        _require(math.isfinite(stored) and self.bounds[0] <= stored <= self.bounds[1])
        return float(stored)

    @property
    def expects(self) -> str:
        return "a number from {:g} to {:g}".format(*self.bounds)

    def control(self, value: float, change: Callable[[Any], None], **options: Any) -> Block:
        options = {"hint": self.hint, "log": self.log, **options}
        return Slider(self.name, self.label, value, self.bounds, self.step, change, **options)


class Integer(Field[int]):
    def __init__(
        self, default: int = 0, bounds: tuple[int, int] = (0, 2**31 - 1), **traits: Unpack[Traits]
    ) -> None:
        super().__init__(default, **traits)
        self.bounds = bounds

    def within_bounds(self, value: int) -> int:
        return int(min(max(value, self.bounds[0]), self.bounds[1]))

    def load(self, stored: Any) -> int:
        _require(stored == int(stored) and self.bounds[0] <= stored <= self.bounds[1])
        return int(stored)

    @property
    def expects(self) -> str:
        return "a whole number from {} to {}".format(*self.bounds)

    def control(self, value: int, change: Callable[[Any], None], **options: Any) -> Block:
        """A slider or, with `typed`, a box to type in."""
        if options.pop("typed", False):
            return Count(self.name, self.label, value, self.bounds, change)
        options = {"hint": self.hint, "whole": True, **options}
        return Slider(self.name, self.label, value, self.bounds, 1, change, **options)


class Option(Field[Value]):
    """One of some values, given by the names that the user sees. By default it is the first."""

    def __init__(
        self,
        options: Mapping[str, Value] | Collection[Value],
        default: Value | None = None,
        **traits: Unpack[Traits],
    ) -> None:
        self.options: Mapping[str, Value] = (
            options if isinstance(options, Mapping) else {str(each): each for each in options}
        )
        super().__init__(
            next(iter(self.options.values())) if default is None else default, **traits
        )

    def dump(self, value: Value) -> Any:
        return list(value) if isinstance(value, tuple) else value

    def load(self, stored: Any) -> Value:
        found = [each for each in self.options.values() if self.dump(each) == self.dump(stored)]
        _require(found)
        return found[0]

    def parse(self, written: Any) -> Value:
        with suppress(InputError):
            return self.load(written)
        return {name.lower(): each for name, each in self.options.items()}[str(written).lower()]

    @property
    def expects(self) -> str:
        written = {name: json.dumps(x, ensure_ascii=False) for name, x in self.options.items()}
        return "one of " + ", ".join(
            x.strip('"') + ("" if x.strip('"') == name.lower() or name in x else f" ({name})")
            for name, x in written.items()
        )

    def control(self, value: Value, change: Callable[[Any], None], **options: Any) -> Block:
        """`among` offers only some of the options, or calls them by other names."""
        among = options.pop("among", self.options)
        return choose(
            self.name, self.label, among.items(), value, change, hint=self.hint, **options
        )


class Subset(Field[tuple[Value, ...]]):
    """Any number of some values, given by the names that the user sees."""

    def __init__(
        self, options: Mapping[str, Value], default: tuple[Value, ...], **traits: Unpack[Traits]
    ) -> None:
        super().__init__(default, **traits)
        self._one = Option[Value](options)

    def dump(self, value: tuple[Value, ...]) -> Any:
        return list(value)

    def load(self, stored: Any) -> tuple[Value, ...]:
        _require(isinstance(stored, list | tuple))
        return tuple(dict.fromkeys(map(self._one.load, stored)))

    @property
    def expects(self) -> str:
        return f"a list, each item {self._one.expects}"

    def control(self, value: tuple[Value, ...], change: Callable[[Any], None], **how: Any) -> Block:
        """`bounds` limits how many may be picked."""

        def pick(places: list[int]) -> None:
            change([values[at] for at in places])

        names, values = zip(*self._one.options.items(), strict=True)
        picked = [values.index(each) for each in value]
        return Picks(self.name, self.label, names, picked, pick, how.get("bounds"))


class String(Field[str]):
    expects = "some text"

    def __init__(self, default: str = "", **traits: Unpack[Traits]) -> None:
        super().__init__(default, **traits)

    def load(self, stored: Any) -> str:
        _require(isinstance(stored, str) and len(stored) <= 1000)
        return str(stored)

    def parse(self, written: Any) -> str:
        """A column may be called 2024."""
        return self.load(str(written) if type(written) is int else written)


class Array(Field[Floats]):
    """Numbers within bounds, which broadcast along the last axis. A drag is clipped to them.

    The shape is the default's unless it is given, where None stands for any length.
    """

    def __init__(
        self,
        default: ArrayLike = (),
        bounds: tuple[ArrayLike, ArrayLike] = (-1e12, 1e12),
        *,
        shape: Sequence[int | None] | None = None,
        max_length: int = 100_000,
        **traits: Unpack[Traits],
    ) -> None:
        self.shape = np.shape(default) if shape is None else shape
        self.bounds, self._max_length = bounds, max_length
        super().__init__(self._shaped(default), **traits)

    def _shaped(self, numbers: ArrayLike) -> Floats:
        array = np.array(numbers, np.float64)
        return array if array.size else np.empty([length or 0 for length in self.shape])

    def within_bounds(self, value: Floats) -> Floats:
        return np.asarray(np.clip(self._shaped(value), *self.bounds))

    def dump(self, value: Floats) -> Any:
        return np.asarray(value).tolist()

    def load(self, stored: Any) -> Floats:
        array = self._shaped(stored)
        _require(np.size(stored) or None in self.shape)
        for found, wanted in zip(array.shape, self.shape, strict=True):
            _require(found == wanted or (wanted is None and found <= self._max_length))
        _require(np.array_equal(array, self.within_bounds(array)))
        return array

    @property
    def expects(self) -> str:
        low, high = (
            np.array2string(np.asarray(x), separator=", ", formatter={"all": "{:g}".format})
            for x in self.bounds
        )
        size = " × ".join(str(length or "n") for length in self.shape)
        return f"{size} numbers in square brackets, from {low} to {high}"


#: The bounds of an `Array` of points (μ, σ).
NORMALS = ((-1e30, 1e-30), (1e30, 1e30))


class IndexSet(Field[Indices]):
    """Ascending indices. They are stored as a bit each, so that a large selection stays small."""

    def __init__(self, **traits: Unpack[Traits]) -> None:
        super().__init__(np.empty(0, np.intp), **traits)

    def dump(self, value: Indices) -> Any:
        return np.packbits(np.bincount(value)).tobytes().hex()

    def load(self, stored: Any) -> Indices:
        return np.flatnonzero(np.unpackbits(np.frombuffer(bytes.fromhex(stored), np.uint8)))


class File(Field[Source]):
    """A file of the user's, or one of the shipped `samples`, which links hold by name."""

    def __init__(self, samples: Mapping[str, Source] = {}, **traits: Unpack[Traits]) -> None:
        super().__init__(next(iter(samples.values()), None), **traits)  # type: ignore[arg-type]
        self._samples = samples

    def dump(self, value: Source) -> Any:
        return next((name for name, each in self._samples.items() if each is value), value)

    def load(self, stored: Any) -> Source:
        # Only a workspace's own unpacking makes a Source, so no link can name a path.
        return stored if isinstance(stored, Source) else self._samples[stored]

    @property
    def expects(self) -> str:
        return f"one of the samples {', '.join(self._samples)}"


class Maybe(Field[Value | None]):
    """A value or, at first, None."""

    def __init__(self, field: Field[Value], **traits: Unpack[Traits]) -> None:
        super().__init__(None, **traits)
        self._field = field

    def dump(self, value: Value | None) -> Any:
        return None if value is None else self._field.dump(value)

    def load(self, stored: Any) -> Value | None:
        return None if stored is None else self._field.load(stored)

    def parse(self, written: Any) -> Value | None:
        return None if written is None else self._field.parse(written)

    @property
    def expects(self) -> str:
        return f"null, or {self._field.expects}"


class ListOf(Field[tuple[Value, ...]]):
    def __init__(
        self,
        field: Field[Value],
        default: tuple[Value, ...] = (),
        *,
        max_length: int = 100_000,
        **traits: Unpack[Traits],
    ) -> None:
        super().__init__(default, **traits)
        self._field, self._max_length = field, max_length

    def dump(self, value: tuple[Value, ...]) -> Any:
        return [self._field.dump(each) for each in value]

    def load(self, stored: Any) -> tuple[Value, ...]:
        _require(isinstance(stored, list | tuple) and len(stored) <= self._max_length)
        return tuple(map(self._field.load, stored))

    def parse(self, written: Any) -> tuple[Value, ...]:
        """One word alone is a list of one."""
        items = [written] if isinstance(written, str) else written
        _require(isinstance(items, list | tuple) and len(items) <= self._max_length)
        return tuple(map(self._field.parse, items))

    @property
    def expects(self) -> str:
        return f"a list, each item {self._field.expects}"


class MapOf(Field[Mapping[str, Value]]):
    """A value for each of some names, so that each scene, sheet or rule keeps its own."""

    def __init__(self, field: Field[Value], **traits: Unpack[Traits]) -> None:
        super().__init__({}, **traits)
        self._field = field

    def dump(self, value: Mapping[str, Value]) -> Any:
        return {name: self._field.dump(each) for name, each in value.items()}

    def load(self, stored: Any) -> Mapping[str, Value]:
        return {String().load(name): self._field.load(each) for name, each in stored.items()}

    @property
    def expects(self) -> str:
        return f"{{name: value, …}}, each value {self._field.expects}"


class PartError(InputError):
    """Says which part of a record a lesson has written wrongly."""


class Record(Field[Value]):
    """What `make` makes of some fields, which it keeps as attributes of the same names."""

    def __init__(
        self,
        make: Callable[..., Value],
        fields: Mapping[str, Field[Any]],
        default: Value | None = None,
        **traits: Unpack[Traits],
    ) -> None:
        super().__init__(default, **traits)  # type: ignore[arg-type]
        self._make, self._fields = make, fields

    def dump(self, value: Value) -> Any:
        return {name: field.dump(getattr(value, name)) for name, field in self._fields.items()}

    def load(self, stored: Any) -> Value:
        """A part that is not stored keeps the default of `make`."""
        known = [name for name in stored.keys() if name in self._fields]  # noqa: SIM118
        return self._make(**{name: self._fields[name].load(stored[name]) for name in known})

    def parse(self, written: Any) -> Value:
        parts = {}
        for name in filter(self._fields.__contains__, written.keys()):
            try:
                parts[name] = self._fields[name].parse(written[name])
            except PartError:
                raise
            except REFUSALS:
                raise PartError(f"Its {name} takes {self._fields[name].expects}.") from None
        return self._make(**parts)

    @property
    def expects(self) -> str:
        return "{" + "; ".join(f"{name}: {x.expects}" for name, x in self._fields.items()) + "}"
