"""A scene of the Classify view, cut down to classes and a test population that can be dragged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.viz.figure.layers import Handle, Layer
from raolab.viz.figure.memory import Fields, attribute, normals
from raolab.viz.figure.scene import Plot, Viewport
from raolab.viz.halfplane.decisions import Decisions
from raolab.viz.halfplane.stage import Stage
from raolab.viz.pages.plane.classify.arrangement import Arrangement
from raolab.viz.pages.plane.classify.plot import centre_handle
from raolab.viz.pages.plane.classify.presets import PRESETS
from raolab.viz.sharing.links import link_to


class Board:
    def __init__(self, id: str, preset: str, framed: Floats, names: Sequence[str] = ()) -> None:
        """`names` replace those that the preset gives its classes."""
        self._id, self._preset, self._framed = id, preset, framed
        self._first = PRESETS[preset]().arrangement
        self._names = names or [kind.name for kind in self._first.kinds]
        self.centres = self._first.fit.centres[:, 0]
        self.gammas = self._first.fit.gammas[:, 0].copy()
        self.probe = self._first.probe
        self._classes: tuple[bytes, Arrangement] | None = None
        self._grounds: dict[str, tuple[object, Sequence[Layer]]] = {}

    def memory(self) -> Sequence[Fields]:
        centres = attribute(self, "centres", normals([len(self.centres)]))
        return [{"centres": centres, "probe": attribute(self, "probe", normals([]))}]

    @property
    def classes(self) -> Arrangement:
        """The preset, with each class set by hand. It is kept, with its rules, until one moves."""
        key = self.centres.tobytes() + self.gammas.tobytes()
        if self._classes is None or self._classes[0] != key:
            kinds = tuple(
                replace(kind, name=name, by_hand=RiemannianGaussian(centre, gamma))
                for kind, name, centre, gamma in zip(
                    self._first.kinds, self._names, self.centres, self.gammas, strict=True
                )
            )
            self._classes = key, replace(self._first, kinds=kinds)
        return self._classes[1]

    @property
    def points(self) -> Floats:
        """The populations, once they have followed their classes."""
        points = self._first.points.copy()
        for label, fitted in enumerate(self._first.fitted_priors):
            members = self._first.labels == label
            points[members] = fitted.carry_to(self.classes.prior(label), points[members])
        return points

    def link(self, **fields: Any) -> str:
        edits = {"kinds": self.classes.kinds, "probe": self.probe, "moved": [], "points": []}
        view = {"preset_name": self._preset, f"edits of {self._preset}": edits, **fields}
        return link_to("plane", {f"classify.{name}": value for name, value in view.items()})

    def plot(
        self,
        name: str,
        rule: str,
        viewports: Mapping[str, Viewport],
        extras: Callable[[Decisions], Sequence[Layer]] = lambda _: (),
        geometry: str = "half-plane",
        probe: bool = True,
    ) -> Plot:
        """A rule's regions, with `extras` over them. Those may depend on the classes alone."""
        id, classes = f"{self._id}-{name}", self.classes
        origin = np.array([0.0, 2.0])
        stage = Stage(f"deciding-{id}", "", geometry, origin, self._framed, viewports)
        # Every drag in the lesson asks for every figure, and regions are the costly part.
        key = (classes, rule, stage.view)
        if id not in self._grounds or self._grounds[id][0] != key:
            decisions = Decisions(stage, classes.rule(rule), [k.colour for k in classes.kinds])
            self._grounds[id] = key, [*decisions.sharp_regions(), *extras(decisions)]
        layers = list(self._grounds[id][1])
        layers += [
            centre_handle(
                f"{id}-{label}", stage, self.centres[label], kind, partial(self._move_centre, label)
            )
            for label, kind in enumerate(classes.kinds)
        ]
        if probe:
            place, drag = stage.place(self.probe), stage.dragging(self._move_probe)
            layers.append(
                Handle(f"{id}-probe", place, "New population", drag, shape="diamond", caption="new")
            )
        return stage.plot(id, "The region that each class wins", layers)

    def _move_centre(self, label: int, point: Floats, _gesture: int) -> None:
        self.centres = self.centres.copy()
        self.centres[label] = point

    def _move_probe(self, point: Floats, _gesture: int) -> None:
        self.probe = point
