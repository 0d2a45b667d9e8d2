"""Many random problems, and the table of correct fits."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from statistics import fmean

from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.simulations import mixture_trials as lab
from raolab.viz.runtime.fields import Integer, MapOf, Option, Record
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, control, readout
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text
from raolab.viz.scene.controls import Button
from raolab.viz.scene.layout import Layout, aside, section
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.elliptical import FAMILY_OPTIONS
from raolab.viz.views.mixtures.race import COLOURS, NAMES

_STARTS = {
    "Trimmed k-means (our default)": "trimmed",
    "k-means++": "kmeans",
    "Random points": "random",
}
_METHOD = (
    "Each problem is a random mixture of three components in two to five dimensions, with "
    "10,000 points. A fit is correct if its cost on fresh points is within 0.02 of the truth's."
)
_CAUTION = (
    "The published shares are from another protocol, which we do not have, so they are no "
    "comparison. In our runs the start matters more than the rule, and at this size EM is correct "
    "as often as CIG, and quicker. CIG saves time on large samples."
)


@dataclass(frozen=True)
class FamilyTally:
    """How the methods have done on one family's problems."""

    tried: int
    correct: Mapping[str, int]
    #: The mean time of a fit.
    milliseconds: Mapping[str, int]


_TALLY = Record(
    FamilyTally,
    {
        "tried": Integer(1, (1, 10**6)),
        "correct": MapOf(Integer()),
        "milliseconds": MapOf(Integer()),
    },
)


def _fit_all(
    problems: int, start: str, seed: int
) -> Generator[float | dict[str, FamilyTally], None, dict[str, FamilyTally]]:
    for tally in lab.correct_fits(problems, start, seed):
        tallies = {
            family: FamilyTally(
                tried,
                {method: tally.correct[family, method] for method in METHODS},
                {method: round(1000 * tally.seconds[family, method]) for method in METHODS},
            )
            for family, tried in tally.tried.items()
            if tried
        }
        yield tallies
        yield tally.share
    return tallies


def _tried(tallies: Mapping[str, FamilyTally]) -> int:
    return sum(tally.tried for tally in tallies.values())


class ManyProblems(View):
    name, tab, order = "mixtures.many", "Many problems", 2
    title = "How often does each get it right?"
    lead = "Fit many random problems with every estimator, and count the correct fits."

    start = Option(_STARTS, label="Start")
    problems = Option((20, 50, 200), label="Problems a family")
    #: Each press of Run has its own seed, and is one step to undo.
    runs = Integer()
    #: By the start and the number of problems, and then by the family.
    results = MapOf(MapOf(_TALLY), undo=False)
    fitting = Task[dict[str, FamilyTally]]("Fitting", _fit_all, "problems", "start", "_seed")

    #: The seed of the run that is under way.
    _seed: int | None = None

    @property
    def _key(self) -> str:
        return f"{self.start} {self.problems}"

    def _run(self) -> None:
        self._seed, self.runs = self.runs, self.runs + 1
        self.put("results", self._key, {})

    def _stop(self) -> None:
        self._seed = None

    restored = _stop

    def advance(self) -> None:
        # A run starts again after a visit to the other tab, and must first catch up.
        so_far = self.fitting.partial or {}
        if _tried(so_far) > _tried(self.results.get(self._key, {})):
            self.put("results", self._key, so_far)
        if self.fitting.result:
            self._stop()

    @control
    def run(self) -> Block:
        if self.fitting.running:
            return Button("run", "Stop", self._stop, primary=True)
        return Button("run", "Run", self._run, primary=True)

    @readout
    def correct(self) -> Block:
        stored = self.results.get(self._key, {})
        tallies = [stored.get(family) for family in FAMILY_OPTIONS.values()]
        rows = []
        for method in METHODS:
            row: list[str | Span] = [NAMES[method]]
            for tally in tallies:
                share = None
                if tally and method in tally.correct:
                    share = min(tally.correct[method] / tally.tried, 1)
                words = "–" if share is None else f"{100 * share:.0f} %"
                row.append(Span(words, COLOURS[method], bar=share or 0))
            times = [t.milliseconds[method] for t in tallies if t and method in t.milliseconds]
            published = f"{100 * lab.PUBLISHED[method]:.0f} %" if method in lab.PUBLISHED else ""
            rows.append([*row, f"{fmean(times):,.0f} ms" if times else "–", published])
        header = [
            f"{name} ({count(tally.tried if tally else 0, 'problem')})"
            for name, tally in zip(FAMILY_OPTIONS, tallies, strict=True)
        ]
        return Table("correct", ["Correct fits", *header, "time a fit", "published"], rows)

    def quantities(self) -> Mapping[str, float | str | None]:
        return {"tried": _tried(self.results.get(self._key, {}))}

    def layout(self) -> Layout:
        return self.arrange(
            [self.control("start", self._stop), self.control("problems", self._stop), self.run()],
            [],
            [Group("roomy wide-names", [self.correct()])],
            [aside(section(Text(_METHOD))), section(Text(_CAUTION, "note"))],
            style="wider-side",
        )
