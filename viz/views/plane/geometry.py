"""The choice of a map, which the Plane page's tabs share."""

from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.state import State
from raolab.viz.views.common.halfplane.stage import GEOMETRIES


class Map(State):
    geometry = Option(GEOMETRIES, label="Map", hint="Three flat maps of the same curved surface")
