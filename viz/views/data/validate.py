"""The tab that compares the rules, and ordinary classifiers, by cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np

from raolab.core.populations.calibration import Reliability
from raolab.core.populations.feature_baselines import BASELINES
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.predictor import AUTO, STUDY_RULES
from raolab.core.populations.study import ModelOptions
from raolab.core.populations.validation import Validation
from raolab.core.prose import distinctive
from raolab.core.steps import Steps, part
from raolab.viz.runtime.fields import Flag, Maybe, Option
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Plot, Span, Table, Text
from raolab.viz.scene.chart import confusion_matrix
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import percent
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS
from raolab.viz.views.data.findings import Findings
from raolab.viz.views.data.step import Step

#: The other rules are folded away, and are validated only once they are unfolded or chosen.
_LEADING = (AUTO, "riemannian")
_NAMES = {rule: RULE_TEXTS[rule].name for rule in STUDY_RULES} | BASELINES


@dataclass(frozen=True, eq=False)
class Contest:
    """A table's validations so far, one for each model. All have the same folds."""

    populations: PopulationSet
    results: dict[ModelOptions, Validation] = field(default_factory=dict)


def cross_validate(
    contest: Contest, models: Sequence[ModelOptions]
) -> Steps[dict[ModelOptions, Validation]]:
    """Add the missing results to the contest, one by one, so that each shows as it comes."""
    missing = [model for model in dict.fromkeys(models) if model not in contest.results]
    for done, model in enumerate(missing):
        steps = model.validation_steps(contest.populations, [model.rule])
        contest.results[model] = yield from part(steps, done, len(missing))
    return {model: contest.results[model] for model in models}


class Validate(Step):
    name, tab, order = "data.validate", "Validate", 3
    lead = "How often is each rule right about populations that it has not seen?"
    essentials = "plane confusion band accuracies"
    plot_id, style = "mistakes", "thirds"

    unfolded = Flag(False, undo=False)
    #: The ordinary classifier whose figures are shown in the place of the chosen rule's.
    baseline = Maybe[str](Option(tuple(BASELINES)), undo=False)

    validation = Task[dict[ModelOptions, Validation]](
        "Cross-validating", cross_validate, "contest", "models"
    )

    @property
    def contest(self) -> Contest | None:
        populations = self.analysis.file.populations.result
        return self.kept(Contest, populations) if populations and populations.classes else None

    @property
    def listed(self) -> list[str]:
        wanted = STUDY_RULES if self.unfolded else (*_LEADING, self.analysis.rule)
        return [*(rule for rule in STUDY_RULES if rule in wanted), *BASELINES]

    @property
    def inspected(self) -> str:
        return self.baseline or self.analysis.rule

    @property
    def models(self) -> tuple[ModelOptions, ...]:
        """The models to validate: first the one that the figures show, and last the slow forest."""
        ordered = sorted(self.listed, key=lambda rule: rule != self.inspected)
        return tuple(self.analysis.model.for_rule(rule) for rule in ordered)

    @property
    def so_far(self) -> Validation | None:
        """The listed rules' results, as far as they have come. Asking keeps the work going."""
        _, contest, models = self.validation, self.contest, self.models
        found = [contest.results[x] for x in models if x in contest.results] if contest else []
        return reduce(Validation.joined, found) if found else None

    @property
    def details(self) -> Validation | None:
        """The results so far, once they include the rule that the figures show."""
        found = self.so_far
        return found if found and self.inspected in found.accuracies else None

    def model_changed(self) -> None:
        self.baseline = None
        super().model_changed()

    def _inspect(self, rule: str) -> None:
        self.model_changed()
        if rule in BASELINES:
            self.baseline = rule
        else:
            self.analysis.rule = rule

    @readout
    def accuracies(self) -> Block:
        if (findings := self.analysis.findings) and findings.study.clustered:
            why = "Cross-validation needs labels to test against. Choose one under Columns."
            return Group("side", [Text(why)])
        found, error = self.so_far, self.validation.error
        alert = Text(str(error), "alert") if error else None
        if alert and found is None:
            return Group("side", [alert])
        rules = [rule for rule in self.listed if rule not in BASELINES]
        ours = [
            Text("Click a rule to choose it", "heading"),
            self._table("accuracies", "Rule", rules, found),
            Group("cluster", [self._fold(len(STUDY_RULES) - len(rules)), self._stop(found)]),
        ]
        ordinary = [
            Text("Ordinary classifiers, on the same folds", "heading"),
            self._table("baselines", "scikit-learn", list(BASELINES), found),
        ]
        sections = [Group("section ranking", each) for each in (ours, ordinary)]
        return Group("side", [*sections, alert, *(self._words(found) if found else ())])

    def _table(self, id: str, title: str, rules: list[str], found: Validation | None) -> Table:
        def row(rule: str) -> list[str | Span]:
            if found is None or rule not in found.accuracies:
                return [_NAMES[rule], "…" if self.validation.running else "–", ""]
            mean, best = found.mean(rule), max(map(found.mean, found.accuracies))
            bar = Span(percent(mean), "muted" if rule in BASELINES else "accent", bar=mean)
            spread = f"± {100 * found.spread(rule):.1f}"
            return [_NAMES[rule], replace(bar, bold=mean == best), spread]

        return Table(
            id,
            [title, "held-out accuracy", "spread"],
            [*map(row, rules)],
            marked=[at for at, rule in enumerate(rules) if rule == self.inspected],
            on_pick=lambda at: self._inspect(rules[at]),
        )

    def _fold(self, hidden: int) -> Button:
        label = "Show fewer rules" if self.unfolded else f"Show {hidden} more rules"
        return Button("unfold", label, partial(self.setter("unfolded"), not self.unfolded))

    def _stop(self, found: Validation | None) -> Button | None:
        if self.validation.running:
            return Button("stop", "Stop", self.validation.stop)
        if self.validation.stopped and not self._is_whole(found):
            return Button("stop", "Go on", self.validation.resume)
        return None

    def _is_whole(self, found: Validation | None) -> bool:
        return found is not None and len(found.accuracies) == len(self.listed)

    def _words(self, found: Validation) -> Blocks:
        chance = f"Always naming the largest class would score {percent(found.chance)}."
        verdict = "The comparison is not finished."
        if self._is_whole(found):
            verdict = found.verdict(self.analysis.rule, _NAMES)
        return [
            Text(verdict, id="verdict"),
            Text(chance),
            Text(found.scheme, "note", "scheme"),
            Text(
                "The spread is a standard error: with few populations, even a perfect score is "
                "uncertain. The matrix and the plot show the first repeat.",
                "note",
            ),
        ]

    @figure.of("details")
    def confusion(self, found: Validation) -> Block:
        rule, selection = self.inspected, self.analysis.file.selection
        work = self.contest, self.models

        def pick(true: int, given: int) -> None:
            # The click may have crossed a change of model.
            if (self.contest, self.models) == work:
                members = (found.labels == true) & (found.predictions[rule] == given)
                selection.select(np.flatnonzero(members), (true, given))

        title = f"{_NAMES[rule]}: its held-out decisions"
        names = [name.strip("…") for name in distinctive(found.classes)]
        matrix = confusion_matrix(found.confusion(rule), names, selection.cell, pick, title)
        return Group("column", [Text(title, "heading"), *matrix])

    @figure.of("details")
    def reliability(self, found: Validation) -> Figure:
        return _reliability_plot(found.reliability(self.inspected), _NAMES[self.inspected])

    def quantities(self) -> Mapping[str, float | str | None]:
        found, rule = self.so_far, self.analysis.rule
        accuracy = error = None
        if found and rule in found.accuracies:
            accuracy, error = found.mean(rule), found.reliability(rule).error
        return {**super().quantities(), "accuracy": accuracy, "calibration_error": error}

    def columns_for(self, findings: Findings) -> Blocks:
        selection = self.analysis.file.selection
        listed: Blocks = []
        if matrix := self.confusion():
            listed = [Text("Click a cell of the matrix to see its populations.", "hint")]
            if len(members := selection.among(findings)):
                listed = selection.table(
                    findings, self.analysis.band, members, ("Population", "Class", "μ", "σ")
                )
        return [
            self.accuracies(),
            Group("column stacked", [matrix, self.reliability()]),
            Group("column", [self.plane(), Group("lower", listed)]),
        ]


def _reliability_plot(bins: Reliability, name: str) -> Figure:
    places = np.column_stack([bins.confidences, bins.accuracies])
    layers: list[Layer] = [
        Lines([np.array([[0.0, 0], [1, 1]])], "faint", dash=(4, 4)),
        Lines([places], "accent", alpha=0.5, width=1.5),
    ]
    # A dot's area tells its count, since a bin of a few populations says little.
    radii = 2.5 + 5 * np.sqrt(bins.counts / bins.counts.sum())
    for place, count, radius in zip(places, bins.counts, radii.tolist(), strict=True):
        away = (radius + 9) * (1 if 0.15 < place[1] < place[0] else -1)
        layers += [
            Dots(place[None], "accent", radius=radius),
            Label(place, f"{count:,}", "ink", offset=(0, away)),
        ]
    title = f"{name}: calibration error {bins.error:.2f}"
    x, y = Axis("probability that it gave"), Axis("share that was right")
    description = f"Reliability plot. {title}"
    plot = Plot("reliability", description, Box(0, 1.06, -0.05, 1.17), layers, x=x, y=y)
    legend = [
        Span("held out, with counts", "accent", swatch="dot"),
        Span("below this, too sure", "faint", swatch="dashes"),
    ]
    return Figure(plot, title, legend=legend)
