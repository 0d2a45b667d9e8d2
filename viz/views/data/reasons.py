"""What tells the classes apart, in words, for the Why tab and for `raolab classify`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from raolab.core.errors import InputError
from raolab.core.populations.aspects import MAX_CORRELATED
from raolab.core.populations.explanation import Explanation, Finding, explain
from raolab.core.populations.population_set import UNLABELLED
from raolab.core.populations.study import Study
from raolab.core.prose import joined, listed
from raolab.core.steps import Steps
from raolab.viz.scene.numbers import count, number, percent

# For each aspect, or part of a shape: the name of its statistic, and what a high one means.
_WORDS = {
    "level": ("mean", "The level of {0} is higher"),
    "spread": ("standard deviation", "The spread of {0} is wider"),
    "skewness": ("L-skewness", "The shape of {0} leans more to a long right tail"),
    "tails": ("L-kurtosis", "The shape of {0} has heavier tails"),
    "correlation": ("correlation", "The correlation of {0} is higher"),
    "shares": ("share", "The share of “{1}” in {0} is larger"),
}


def _some(names: Sequence[str]) -> str:
    return joined(names) if len(names) <= 3 else listed(names, 3)


@dataclass(frozen=True)
class Reasons:
    explanation: Explanation
    study: Study

    @property
    def nouns(self) -> str:
        return "clusters" if self.study.clustered else "classes"

    def bands(self, finding: Finding) -> list[str]:
        return [self.study.populations.bands[band] for band in finding.aspect.channels]

    def subject(self, finding: Finding) -> str:
        """Such as "level of weight"."""
        return f"{finding.aspect.kind} of {' with '.join(self.bands(finding))}"

    def statistic(self, finding: Finding) -> str:
        return self._words(finding)[0]

    def headline(self) -> str:
        explanation = self.explanation
        leaders = [each for each in explanation.findings if not each.follows_level]
        if not leaders and explanation.few:
            return f"These few populations show no clear difference between the {self.nouns}."
        if not leaders and self.study.populations.samples is None:
            return f"In what is known without the rows, the {self.nouns} do not clearly differ."
        if not leaders:
            return f"No single aspect tells the {self.nouns} apart better than chance would."
        first, *others = (f"the {self.subject(each)}" for each in leaders[:3])
        if not others:
            return f"The {self.nouns} differ in {first}."
        return f"The {self.nouns} differ most in {first}, then in {joined(others)}."

    def sentence(self, finding: Finding) -> str:
        ends = finding.high, finding.low
        high, low = (_some([self.study.classes[label] for label in end]) for end in ends)
        claim = self._words(finding)[1].format(
            " with ".join(self.bands(finding)), finding.statistic.part
        )
        values = self._figures(finding, *(self.explanation.median(finding, end) for end in ends))
        text = (
            f"{claim} in {high} than in {low}: the typical {self.statistic(finding)} is {values}."
        )
        if finding.follows_level:
            text += " It goes with the level, as is usual for skewed values."
        return text

    def score(self, finding: Finding) -> str:
        return (
            f"On its own it names {percent(finding.accuracy)} of held-out populations rightly, "
            f"where guessing names {percent(self.explanation.chance)}."
        )

    def cautions(self) -> list[str]:
        """What limits the findings."""
        explanation, study, notes = self.explanation, self.study, []
        samples, judged = study.populations.samples, np.unique(explanation.labels)
        if explanation.few:
            notes.append("With so few populations or groups, only a very large difference shows.")
        elif not explanation.findings and not study.clustered:
            notes.append(
                "Each aspect is tried alone. A rule may still find a combination, and its "
                "cross-validated accuracy says whether it does."
            )
        if study.clustered:
            notes.append(
                "The clusters were found from these same data, so they are bound to differ. This "
                "describes them, and is no evidence that they are real."
            )
        if samples is None:
            notes.append("The rows are not known here, so shape and correlation were not tried.")
        elif len(samples.numeric) > MAX_CORRELATED:
            notes.append(f"Correlations were tried among the first {MAX_CORRELATED} bands.")
        if explanation.equalised:
            notes.append(
                f"The {self.nouns} differ in n, so the larger populations were cut down at random "
                "for the test and the scores."
            )
        if small := [name for label, name in enumerate(study.classes) if label not in judged]:
            notes.append(f"Too few populations or groups to judge: {listed(small, 8)}.")
        if len(explanation.members) < np.isin(study.labels, judged).sum():
            total = np.count_nonzero(study.labels != UNLABELLED)
            notes.append(
                f"A random {len(explanation.members):,} of {total:,} populations are used."
            )
        return notes

    def method(self) -> str:
        explanation = self.explanation
        listing = len(explanation.findings)
        best = f", and the best {listing} are listed" if listing < explanation.passed else ""
        return (
            f"Of {count(explanation.tried, 'aspect')} tried, {explanation.passed or 'none'} passed "
            f"a test that allows for trying so many{best}. Scores are from {explanation.folds}, "
            f"with all {self.nouns} weighed alike."
        )

    def _words(self, finding: Finding) -> tuple[str, str]:
        kind = finding.aspect.kind
        return _WORDS[finding.statistic.part if kind == "shape" else kind]

    def _figures(self, finding: Finding, high: float, low: float) -> str:
        """Two values, with enough digits to tell them apart."""
        if finding.aspect.kind == "shares":
            return f"{percent(high)} against {percent(low)}"
        if finding.aspect.kind == "spread" or not abs(high - low) > 1e-4:
            digits = next((k for k in range(3, 15) if number(high, k) != number(low, k)), 3)
            return f"{number(high, digits)} against {number(low, digits)}"
        places = max(1 - math.floor(math.log10(abs(high - low))), 0)
        places = places if finding.aspect.kind == "level" else max(places, 2)
        return f"{high:z,.{places}f} against {low:z,.{places}f}".replace("-", "−")


def why(study: Study) -> Steps[dict[str, Any]]:
    """The explanation as plain data: a `summary`, `findings`, `notes` and the blend's `weights`."""
    weights = study.blend.weights if study.blend else {}
    try:
        reasons = Reasons((yield from explain(study.populations, study.labels)), study)
    except InputError as reason:
        return {"summary": str(reason), "findings": [], "notes": [], "weights": weights}
    findings = [
        {
            "aspect": each.aspect.kind,
            "bands": reasons.bands(each),
            "accuracy": each.accuracy,
            "higher": [study.classes[label] for label in each.high],
            "lower": [study.classes[label] for label in each.low],
            "follows_level": each.follows_level,
            "sentence": reasons.sentence(each),
        }
        for each in reasons.explanation.findings
    ]
    notes = [*reasons.cautions(), reasons.method()]
    return {"summary": reasons.headline(), "findings": findings, "notes": notes, "weights": weights}
