"""Many random problems, and the table of correct fits."""

from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.simulations import mixture_trials as lab
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.jobs import Job
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text
from raolab.viz.scene.controls import Button, choice, selector
from raolab.viz.scene.layout import Content, section
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.elliptical.parts import FAMILY_OPTIONS
from raolab.viz.views.mixtures.recording import COLOURS


class TournamentView(State):
    start = selector(
        "Start",
        {
            "Trimmed k-means (our default)": "trimmed",
            "k-means++": "kmeans",
            "Random points": "random",
        },
    )
    problems = selector("Problems a family", {"20": 20, "50": 50, "200": 200})

    def __init__(self) -> None:
        super().__init__()
        self._job: Job[lab.Tally] = Job("Fitting")
        self._runs = 0
        self._asked: tuple[str, int, int] | None = None

    def _run(self) -> None:
        self._job.clear()
        self._asked, self._runs = (self.start, self.problems, self._runs), self._runs + 1

    def advance(self) -> None:
        if self._asked and self._asked[:2] != (self.start, self.problems):
            self._job.clear()
            self._asked = None
        if self._asked:
            start, problems, seed = self._asked
            self._job.want(
                self._asked,
                lambda run: run.follow(
                    lab.correct_fits(problems, start, seed), lambda tally: tally.share
                ),
            )

    def content(self) -> Content:
        running = self._job.running
        button = Button(
            "run",
            "Stop" if running else "Run",
            self._job.stop if running else self._run,
            primary=True,
        )
        method = (
            "Each problem is a random mixture of three components in two to five dimensions, with "
            "10,000 points. A fit is correct if its cost on fresh points is within 0.02 of "
            "the truth's."
        )
        caution = (
            "The published shares are from another protocol, which we do not have, so they are no "
            "comparison. In our runs the start matters more than the rule, and at this size EM "
            "is correct as often as CIG, and quicker. CIG saves time on large samples."
        )
        return Content(
            "How often does each get it right?",
            "Fit many random problems with every estimator, and count the correct fits.",
            [choice(self.param.start), choice(self.param.problems), button],
            [self._job.progress()],
            [Group("roomy wide-names", [self._table(self._job.latest)])],
            [section(Text(method)), section(Text(caution, "note"))],
            layout="wider-side",
        )

    def _table(self, tally: lab.Tally | None) -> Block:
        tried = {
            family: tally.tried.get(family, 0) if tally else 0 for family in FAMILY_OPTIONS.values()
        }
        rows = []
        for method, name in METHODS.items():
            row: list[str | Span] = [Span(name, COLOURS[method], swatch="line")]
            seconds = []
            for family, done in tried.items():
                share = tally.correct[family, method] / done if tally and done else 0
                row.append(
                    Span(f"{100 * share:.0f} %" if done else "–", COLOURS[method], bar=share)
                )
                seconds += [tally.seconds[family, method]] if tally and done else []
            row.append(f"{1000 * sum(seconds) / len(seconds):,.0f} ms" if seconds else "–")
            rows.append(
                [*row, f"{100 * lab.PUBLISHED[method]:.0f} %" if method in lab.PUBLISHED else ""]
            )
        header = [
            f"{name} ({count(tried[family], 'problem')})" for name, family in FAMILY_OPTIONS.items()
        ]
        return Table("correct", ["Correct fits", *header, "time a fit", "published"], rows)
