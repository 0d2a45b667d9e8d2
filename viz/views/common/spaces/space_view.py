"""What the views that work in any family share: the choice of the family and of its picture."""

from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import classes
from raolab.core.geometry.charts.simplex import MAX_TURN
from raolab.viz.runtime.fields import Array, Option
from raolab.viz.runtime.state import Shared, State
from raolab.viz.runtime.view import View
from raolab.viz.scene.blocks import Blocks
from raolab.viz.views.common.spaces import metric_layers
from raolab.viz.views.common.spaces.metric_layers import Overlay
from raolab.viz.views.common.spaces.space import Space, space_of
from raolab.viz.views.common.spaces.special_stages import LineStage, ShapeStage, SphereStage
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.common.spaces.units import FISHER_RAO, Scale, Units

_STAGES: dict[str, type[Stage]] = {"line": LineStage, "shapes": ShapeStage, "sphere": SphereStage}


def _geometries(*names: str) -> dict[str, str]:
    """The keys of these families' charts, by their titles."""
    families = (space_of(name).family for name in names)
    return {x.title: key for each in families for key, x in each.charts(each.example).items()}


class Map(State):
    """The family, and its picture, which a page's tabs share."""

    family = Option({space_of(name).family.title: name for name in classes()}, label="Family")
    #: A family that has no such chart is shown in its first.
    geometry = Option(_geometries(*classes()), label="Map", hint="Flat maps of one curved space")
    #: How far the sphere is turned, to the right and upwards.
    turn = Array([0, 0], (-MAX_TURN, MAX_TURN))


class SpaceView(View):
    map = Shared(Map)
    units = Shared(Units)

    @property
    def space(self) -> Space:
        return space_of(self.map.family)

    @property
    def scale(self) -> Scale:
        """How lengths are shown. Only the normal family has two units."""
        return self.units if self.space.is_normal else FISHER_RAO

    @property
    def _geometry(self) -> str:
        offered = self.kept(_geometries, self.map.family).values()
        return self.map.geometry if self.map.geometry in offered else next(iter(offered))

    def own(self, name: str, default: Floats) -> Floats:
        """The field `name` for the normal family, and for another, its entry in `name`_in."""
        if self.space.is_normal:
            return np.asarray(self.values[name])
        return np.asarray(self.values[f"{name}_in"].get(self.map.family, default))

    def set_own(self, name: str, points: Floats) -> None:
        if self.space.is_normal:
            setattr(self, name, points)
        else:
            self.put(f"{name}_in", self.map.family, points)

    def reset_own(self, name: str) -> None:
        if self.space.is_normal:
            self.reset(name)
        else:
            self.discard(f"{name}_in", self.map.family)

    def stage_at(self, id: str, subject: str, origin: Floats, framed: Floats, **how: Any) -> Stage:
        geometry, how = self._geometry, {"space": self.space, **how}
        if geometry == "sphere":
            how |= {"turn": self.map.turn, "on_turn": self.map.setter("turn")}
        kind = _STAGES.get(geometry, Stage)
        return kind(id, subject, geometry, origin, framed, self.viewports, **how)

    def overlays(self, stage: Stage, ellipses: bool, curvature: bool) -> list[Overlay]:
        """They are worked out again only when the view of the space has changed."""
        wanted = {metric_layers.curvature: curvature, metric_layers.fisher_ellipses: ellipses}
        made: dict[object, Overlay] = self.kept(_blank, stage.view, stage.origin, self.map.turn)
        for make in filter(wanted.__getitem__, wanted.keys() - made.keys()):
            made[make] = make(stage)
        return [made[make] for make in wanted if wanted[make]]

    def map_controls(self) -> Blocks:
        """The menus of the map and of the unit, where there is a choice."""
        offered = self.kept(_geometries, self.map.family)
        maps = self.map.control("geometry", among=offered, shown=self._geometry)
        units = self.units.control("scale") if self.space.is_normal else None
        return [maps if len(offered) > 1 else None, units]


def _blank(*_: object) -> dict[object, Overlay]:
    return {}
