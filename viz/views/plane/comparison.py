"""An ordinary classifier in the Classify view: its words, and the work of drawing it."""

from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.regions import ContourGrid
from raolab.core.populations.baselines import NEIGHBOURS, TREES, Baseline, feature_names
from raolab.core.prose import joined
from raolab.viz.scene.layers import Layer
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS, Decisions, RuleText
from raolab.viz.views.common.spaces.space import Space
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.plane.arrangement import Arrangement

BASELINE_TEXTS = {
    "linear": RuleText("LDA", "LDA", "", "linear discriminant analysis"),
    "quadratic": RuleText("QDA", "QDA", "", "quadratic discriminant analysis"),
    "neighbours": RuleText("k-NN", "k-NN", "", f"vote of the {NEIGHBOURS} nearest neighbours"),
    "svm": RuleText("SVM", "SVM", "", "support vector machine with a Gaussian kernel"),
    "forest": RuleText("Random forest", "Forest", "", f"random forest of {TREES} trees"),
}
BASELINE_OPTIONS = {text.name: name for name, text in BASELINE_TEXTS.items()}
#: The words for all that Compare with offers.
TEXTS = RULE_TEXTS | BASELINE_TEXTS

#: The most points in a sketch's grid, and in a grid that is refined for the sharp picture.
_SKETCH_POINTS, _FEW_POINTS = 1200, 6000


def described(name: str, space: Space) -> str:
    text, features = BASELINE_TEXTS[name], joined(feature_names(space.family))
    return f"{text.short}: scikit-learn's {text.explanation}, untuned, on standardised {features}."


@dataclass(frozen=True)
class Comparison:
    """All that a baseline's picture depends on."""

    name: str
    now: Arrangement
    #: The Classify view's choice of how regions are drawn.
    regions: str | None
    #: While this stays the same, an earlier picture can stand in for the next.
    subject: tuple[object, ...]
    #: What else decides which laws the stage shows.
    framing: tuple[object, ...]
    stage: Stage = field(compare=False)


class _BaselineDecisions(Decisions):
    """A baseline's regions. Their grid is coarse for a sketch, and else fine, since votes jump."""

    def __init__(self, asked: Comparison, rule: Baseline, is_sketch: bool) -> None:
        super().__init__(asked.stage, rule, [kind.colour for kind in asked.now.kinds])
        self._now, self._is_sketch = asked.now, is_sketch

    @cached_property
    def _grid(self) -> ContourGrid:
        now = self._now
        grid = self._stage.grid(now.followed[now.labels == k] for k in range(len(now.kinds)))
        size = len(grid.x) * len(grid.y)
        # The other rule is scored on this grid too, which is slow where distances are.
        factor = 1.0 if now.space.manifold.is_iterative or size > _FEW_POINTS else 2.0
        if self._is_sketch:
            factor = min(np.sqrt(_SKETCH_POINTS / size), 1)
        return ContourGrid(_resampled(grid.x, factor), _resampled(grid.y, factor))


def _resampled(lines: Floats, factor: float) -> Floats:
    """Grid lines for `factor` times as many cells, which are dense where these lines are."""
    places = np.linspace(0, len(lines) - 1, max(round(factor * (len(lines) - 1)), 1) + 1)
    return np.asarray(np.interp(places, np.arange(len(lines)), lines))


class Drawing:
    """A fitted baseline, with its regions. Making one is a task's work.

    A sketch is quick enough to follow a drag: it has a coarse grid, a rough fit and no verdicts.
    """

    def __init__(self, asked: Comparison, is_sketch: bool = False) -> None:
        self.asked, self.begun, now = asked, monotonic(), asked.now
        self.rule = now.baseline(asked.name, is_sketch)
        self.decisions: Decisions = _BaselineDecisions(asked, self.rule, is_sketch)
        shaded = asked.regions == "posterior" and self.rule.has_posteriors
        # Even if they are not shown, this scores the grid, which the hatching needs.
        regions = self.decisions.posterior_regions() if shaded else self.decisions.sharp_regions()
        self.regions: list[Layer] = regions if asked.regions else []
        #: The class that it gives each population.
        self.decided: Indices | None = None if is_sketch else self.rule.decide(now.points[:, None])


def sketch(asked: Comparison) -> Drawing:
    return Drawing(asked, is_sketch=True)
