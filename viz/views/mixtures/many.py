"""Many random problems, and the table of correct fits."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.io.export import rows_to_csv
from raolab.core.simulations import mixture_trials as lab
from raolab.viz.runtime.fields import Integer, MapOf, Option, Record
from raolab.viz.runtime.files import Download
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, control, readout
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text
from raolab.viz.scene.controls import Button
from raolab.viz.scene.layout import Layout, aside, section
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

    def share(self, method: str) -> float | None:
        return min(self.correct[method] / self.tried, 1) if method in self.correct else None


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

    #: The seed of the last press of Run. It is no field, so that no link or undo starts a run.
    _seed: int | None = None

    @property
    def _key(self) -> str:
        return f"{self.start} {self.problems}"

    @property
    def _tallies(self) -> Mapping[str, FamilyTally]:
        return self.results.get(self._key, {})

    @cached_property
    def _furthest(self) -> dict[tuple[str, int], Mapping[str, FamilyTally]]:
        """How far each run has got, by `_key` and `runs`."""
        return {}

    def _keep(self, tallies: Mapping[str, FamilyTally]) -> None:
        self.put("results", self._key, tallies)
        self._furthest[self._key, self.runs] = tallies

    def _run(self) -> None:
        self._seed, self.runs = self.runs, self.runs + 1
        self._keep({})
        self.fitting.resume()  # After an undo, this seed's run may be one that was stopped.

    def _forget_run(self) -> None:
        self._seed = None

    def _catch_up(self, tallies: Mapping[str, FamilyTally]) -> None:
        if _tried(tallies) > _tried(self._tallies):
            self._keep(tallies)

    def restored(self) -> None:
        """An edit that was made during a run holds the table of that moment, and not the last."""
        self._forget_run()
        self._catch_up(self._furthest.get((self._key, self.runs), {}))

    def advance(self) -> None:
        # A run starts again after a visit to the other tab, and is at first behind its table.
        self._catch_up(self.fitting.partial or {})

    def _save(self) -> Download:
        start = next(name for name, key in _STARTS.items() if key == self.start)
        header = ["estimator", "family", "start", "problems planned", "problems tried", "correct"]
        header += ["share correct", "milliseconds a fit", "published share (another protocol)"]
        rows = [
            [
                *(name, family, start, self.problems, tally.tried, tally.correct.get(method)),
                *(tally.share(method), tally.milliseconds.get(method), lab.PUBLISHED.get(method)),
            ]
            for method, name in METHODS.items()
            for family, key in FAMILY_OPTIONS.items()
            if (tally := self._tallies.get(key))
        ]
        return Download("correct-fits.csv", rows_to_csv(header, rows))

    @control
    def run(self) -> Block:
        if self.fitting.running:
            return Button("run", "Stop", self.fitting.stop, primary=True)
        return Button("run", "Run", self._run, primary=True)

    @readout
    def correct(self) -> Block:
        tallies = [self._tallies.get(family) for family in FAMILY_OPTIONS.values()]
        rows = []
        for method in METHODS:
            row: list[str | Span] = [NAMES[method]]
            for tally in tallies:
                share = tally.share(method) if tally else None
                words = "–" if share is None else f"{100 * share:.0f} %"
                row.append(Span(words, COLOURS[method], bar=share or 0))
            times = [t.milliseconds[method] for t in tallies if t and method in t.milliseconds]
            published = f"{100 * lab.PUBLISHED[method]:.0f} %" if method in lab.PUBLISHED else ""
            rows.append([*row, f"{fmean(times):,.0f} ms" if times else "–", published])
        header = [
            f"{name} ({tally.tried if tally else 0}\u00a0of\u00a0{self.problems})"
            for name, tally in zip(FAMILY_OPTIONS, tallies, strict=True)
        ]
        table = Table("correct", ["Correct fits", *header, "time a fit", "published"], rows)
        return Group("column unboxed", [table, self._status()])

    def _status(self) -> Text | None:
        """It follows from the table itself, so it holds in a link and after undo too."""
        tried, planned = _tried(self._tallies), self.problems * len(FAMILY_OPTIONS)
        if self.fitting.running:
            words = f"Running: {tried} of {planned} problems so far."
        elif tried < planned:
            words = f"Unfinished: the run stopped after {tried} of {planned} problems."
        else:
            words = f"Finished: all {planned} problems."
        return Text(words, id="run-status") if tried or self.fitting.running else None

    def quantities(self) -> Mapping[str, float | str | None]:
        return {"tried": _tried(self._tallies)}

    def layout(self) -> Layout:
        return self.arrange(
            [*(self.control(name, self._forget_run) for name in ("start", "problems")), self.run()],
            [Button("save", "Download the table", self._save, enabled=bool(self._tallies))],
            [Group("roomy wide-names", [self.correct()])],
            [aside(section(Text(_METHOD))), section(Text(_CAUTION, "note"))],
            style="wider-side",
        )
