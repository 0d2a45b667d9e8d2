"""A tree of fields, and its history of edits."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Generic, Self, TypeAlias, TypeVar, overload

import numpy as np

from raolab.viz.runtime.fields import REFUSALS, Field
from raolab.viz.runtime.files import FileSlot
from raolab.viz.scene.blocks import Block
from raolab.viz.scene.controls import Player

Kind = TypeVar("Kind", bound="State")
Result = TypeVar("Result")
#: Fields by their dotted names, as JSON holds them, and with files as they are.
Stored: TypeAlias = Mapping[str, Any]
Snapshot: TypeAlias = dict["State", dict[str, Any]]

_MAX_STEPS = 200
_NOTHING: Stored = {}


def same(a: Any, b: Any) -> bool:
    """Equality that also holds for arrays, and for tuples of them."""
    if a is b:
        return True
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(same, a, b))
    try:
        return bool(a == b)
    except ValueError:  # Records that hold different arrays cannot say.
        return False


def declared(owner: type, kind: type) -> dict[str, Any]:
    """A class's attributes of one kind, in the order in which they are written."""
    every = {name: each for base in owner.__mro__[::-1] for name, each in vars(base).items()}
    return {name: each for name, each in every.items() if isinstance(each, kind)}


class State:
    """Choices, held in fields, and further states as its parts.

    Only the user's acts change them. Whatever depends on data is worked out from them when it is
    needed, so stored choices can be put back in one step and in any order. An ordinary attribute
    is neither stored nor undone.
    """

    #: Whether the fields under this root clip a value to their bounds, as a drag needs.
    clips = True

    def __init__(self, parent: "State | None" = None, start: Stored = _NOTHING) -> None:
        """`start` gives some fields, by their dotted names, another value to begin with."""
        self.root: State = parent.root if parent else self
        self.fields: dict[str, Field[Any]] = dict(declared(type(self), Field))
        self.values = {name: field.default for name, field in self.fields.items()}
        self._start = dict(self.values)
        self._kept: dict[object, tuple[tuple[Any, ...], Any]] = {}
        #: By the prefix of their fields' names.
        self.parts: list[tuple[str, State]] = []
        for name, part in declared(type(self), Part).items():
            vars(self)[name] = part.make(self, name, parent)
        for name, (state, field) in self.named_fields().items() if start else ():
            if name in start:
                state.values[field.name] = state._start[field.name] = start[name]

    def shared_part(self, kind: type[Kind]) -> Kind | None:
        """The one instance of a `Shared` part for all of this state's parts, if it keeps such."""
        return None

    def restored(self) -> None:
        """Undo or a link has replaced the fields: forget ordinary attributes that refer to them."""

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "State"]]:
        yield prefix, self
        for name, part in self.parts:
            yield from part.walk(prefix + name)

    def named_fields(self) -> dict[str, tuple["State", Field[Any]]]:
        """A state's own field hides one of the same name in a shared part."""
        named: dict[str, tuple[State, Field[Any]]] = {}
        for prefix, state in self.walk():
            for name, field in state.fields.items():
                named.setdefault(prefix + name, (state, field))
        return named

    def file_slots(self) -> dict[str, FileSlot]:
        """By kind, such as "table" or "picture". By default they are those of its parts."""
        return {kind: x for _, part in self.parts for kind, x in part.file_slots().items()}

    def dump(self) -> dict[str, Any]:
        named = self.named_fields().items()
        return {name: field.dump(state.values[field.name]) for name, (state, field) in named}

    def changes(self) -> dict[str, Any]:
        """As `dump`, but only the fields that differ from their starting values."""
        return {
            name: field.dump(state.values[field.name])
            for name, (state, field) in self.named_fields().items()
            if not same(state.values[field.name], state._start[field.name])
        }

    def start_here(self) -> None:
        """Make the present values the starting ones."""
        for _, state in self.walk():
            state._start = dict(state.values)

    def load(self, stored: Stored) -> list[str]:
        """Set the fields that are stored, and return the names of those that could not be."""
        refused = []
        for name, (state, field) in self.named_fields().items():
            try:
                if name in stored:
                    state.values[field.name] = field.load(stored[name])
            except REFUSALS:
                refused.append(name)
        return refused

    def reset(self, *names: str) -> None:
        """Return the named fields, or else all of them, to their starting values."""
        for name, (state, field) in self.named_fields().items():
            if name in names or not names:
                state.values[field.name] = state._start[field.name]

    def is_changed(self, *names: str) -> bool:
        """Whether `reset` would change anything."""
        return any(
            not same(state.values[field.name], state._start[field.name])
            for name, (state, field) in self.named_fields().items()
            if name in names or not names
        )

    @property
    def is_edited(self) -> bool:
        """Whether it differs from its start in more than a tab, a selection or a frame."""
        return edited_since({state: state._start for _, state in self.walk()})

    def snapshot(self) -> Snapshot:
        return {state: dict(state.values) for _, state in self.walk()}

    @contextmanager
    def refusing_to_clip(self) -> Iterator[None]:
        """Meanwhile, a value outside its field's bounds raises an `InputError`."""
        self.root.clips = False
        try:
            yield
        finally:
            self.root.clips = True

    def setter(self, name: str) -> Callable[[Any], None]:
        return partial(setattr, self, name)

    def put(self, name: str, key: str, value: Any) -> None:
        """Set one entry of a field that is a `MapOf`."""
        self.values[name] = {**self.values[name], key: value}

    def discard(self, name: str, key: str) -> None:
        self.values[name] = {each: x for each, x in self.values[name].items() if each != key}

    def kept(self, make: Callable[..., Result], *inputs: Any) -> Result:
        """`make(*inputs)`, which is worked out again only when an input has changed."""
        if make not in self._kept or not same(self._kept[make][0], inputs):
            self._kept[make] = inputs, make(*inputs)
        result: Result = self._kept[make][1]
        return result

    def control(self, name: str, then: Callable[[], object] | None = None, **options: Any) -> Block:
        """The control of a field. `then` makes further changes that go with the user's choice.

        The option `shown` is the value in effect, where that is not the field's own.
        """
        field = self.fields[name]

        def change(value: Any) -> None:
            self.values[name] = field.load(value)
            if then:
                then()

        return field.control(options.pop("shown", self.values[name]), change, **options)

    def frame_at(self, name: str, frames: int) -> int:
        """Where a player stands. Its field holds None at the end, however many frames come."""
        frame: int | None = self.values[name]
        return frames - 1 if frame is None else min(frame, frames - 1)

    def player(self, name: str, id: str, frames: int, caption: str, **options: Any) -> Player:
        """The player of a field that is a `Maybe(Integer())`."""

        def seek(frame: int | None) -> None:
            self.values[name] = self.fields[name].load(frame)

        return Player(id, frames, self.frame_at(name, frames), caption, seek, **options)


class Part(Generic[Kind]):
    """A state within another. Its fields' names start with the part's name and a dot."""

    def __init__(self, kind: type[Kind], start: Stored = _NOTHING) -> None:
        self.kind, self.start = kind, start

    @overload
    def __get__(self, state: None, owner: type) -> Self: ...
    @overload
    def __get__(self, state: State, owner: type) -> Kind: ...
    def __get__(self, state: State | None, owner: type) -> Any:
        return self  # An instance holds its own part under the same name.

    def make(self, owner: State, name: str, parent: State | None) -> State:
        owner.parts.append((f"{name}.", part := self.kind(owner, self.start)))
        return part


class Shared(Part[Kind]):
    """A part that all the views of a page share. Its fields keep their own names."""

    def make(self, owner: State, name: str, parent: State | None) -> State:
        if (part := parent.shared_part(self.kind) if parent else None) is None:
            owner.parts.append(("", part := self.kind(owner, self.start)))
        return part


class History:
    """Undo and redo. A step returns every field that is not sticky to what it was before."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.past: deque[Snapshot] = deque(maxlen=_MAX_STEPS)
        self.future: list[Snapshot] = []
        self._gesture: object = None
        self._jumped = self._within = False

    @contextmanager
    def step(self, gesture: object = None) -> Iterator[None]:
        """Record whatever changes meanwhile. If an exception ends it, nothing has changed.

        All the moves of one gesture make one step, and each starts from where the gesture did.
        """
        if self._within:
            yield
            return
        before = self._state.snapshot()
        goes_on = gesture is not None and gesture == self._gesture and bool(self.past)
        for state, values in self.past[-1].items() if goes_on else ():
            state.values |= {name: old for name, old in values.items() if state.fields[name].undo}
        self._jumped, self._within = False, True
        try:
            yield
        except BaseException:
            put_back(before)
            raise
        finally:
            self._within = False
        if not (goes_on or self._jumped) and edited_since(before):
            self.past.append(before)
            self.future.clear()
            self._gesture = gesture

    def undo(self) -> None:
        self._jump(self.past, self.future)

    def redo(self) -> None:
        self._jump(self.future, self.past)

    def _jump(self, source: deque[Snapshot] | list[Snapshot], other: Any) -> None:
        if source:
            other.append(self._state.snapshot())
            self.go_to(source.pop())
            self._gesture, self._jumped = None, True

    def go_to(self, snapshot: Snapshot) -> None:
        for state, values in snapshot.items():
            state.values |= {
                name: old for name, old in values.items() if not state.fields[name].sticky
            }
        for _, state in self._state.walk():
            state.restored()


def put_back(snapshot: Snapshot) -> None:
    for state, values in snapshot.items():
        state.values = dict(values)


def edited_since(snapshot: Snapshot) -> bool:
    return any(
        state.fields[name].undo and not same(value, state.values[name])
        for state, values in snapshot.items()
        for name, value in values.items()
        if value is not state.values[name]
    )
