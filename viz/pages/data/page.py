"""The Data page's layout."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

import pandas as pd

from raolab.core.io.export import to_csv
from raolab.core.populations import reports
from raolab.viz.figure.controls import Button, Menu, choice, choose
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.files import Source
from raolab.viz.figure.layout import Content, back_to, masthead, refusal, section
from raolab.viz.figure.memory import Fields
from raolab.viz.figure.saving import Saver
from raolab.viz.figure.scene import Block, Blocks, Group, Text
from raolab.viz.pages.data.draft import Draft
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.memory import fields
from raolab.viz.pages.data.state import SAMPLE, DataState
from raolab.viz.pages.data.steps import current_step
from raolab.viz.tables.reading import table_drop

_SHAPES = {
    "One row a measurement": "Columns of values, and columns that say which batch, sensor or "
    "recording each row belongs to. A date column can be cut into days, weeks or months.",
    "One column a population": "Each column is one series, such as a currency or a sensor.",
    "One row a population": "Its readings side by side; or a mean, a standard deviation and "
    "perhaps n, as a database's GROUP BY gives them.",
}


class DataPage(Exhibit):
    def __init__(self) -> None:
        super().__init__()
        self.state = DataState(self.viewports)
        self._saver = Saver(self.downloads)
        self._unsaved = ""

    @property
    def holds_work(self) -> bool:
        return bool(self.state.draft or self.state.incoming)

    def open(self, sources: Sequence[Source]) -> None:
        self.state.take_file(sources[0])

    def memory(self) -> Sequence[Fields]:
        return fields(self.state)

    def advance(self) -> None:
        self.state.advance()
        if error := self._saver.advance():
            self._unsaved = str(error)

    def scene(self) -> Block:
        state, draft = self.state, self.state.draft
        if draft is None:
            return self._welcome()
        step, tab = current_step(state, draft), state.tab if state.findings else "columns"
        progress = state.progress() or self._saver.progress() or state.sketches.progress()
        content = Content(
            draft.name,
            step.lead,
            self._choices(draft, tab),
            [progress, *self._files(draft)],
            step.blocks,
            side=None,
            layout=step.layout,
            drawer=self._sequel() if tab == "explore" else (),
            alert=self._troubles(),
        )
        # The steps share one toolbar, so that an upload outlives a change of step.
        return content.page(choice(state.param.tab, "tabs") if state.findings else None, "data")

    def _welcome(self) -> Block:
        state = self.state
        label = "Drop a CSV, Excel or Parquet file here, or click to choose one"
        cards = [
            section(Text(name, "heading"), Text(text, "note")) for name, text in _SHAPES.items()
        ]
        sample = Button("sample", "Try it on Seattle's weather", partial(state.take_file, SAMPLE))
        lead = (
            "Bring measurements in groups. See their level and spread, classify new ones, and "
            "find the odd ones."
        )
        body = [
            table_drop("table", label, "Drop to open", state.take_file, large=True),
            self._troubles(),
            Group("toolbar", [sample, state.progress()]),
            Group("cards", cards),
            Text(
                "A population is one group of measurements, and a band is one measured quantity. "
                "Labels are optional: without them, raolab looks for clusters. Your file goes only "
                "to the computer that runs raolab.",
                "note",
            ),
        ]
        return Group(
            "page",
            [masthead("How do your groups differ?", lead), Group("welcome", body)],
            "welcome",
        )

    def _choices(self, draft: Draft, tab: str) -> Blocks:
        state, findings = self.state, self.state.findings
        if findings is None or tab == "columns":
            back = back_to(state.earlier.name, state.go_back) if state.earlier else None
            return [*draft.reading.choices(), back]
        bands = findings.study.populations.bands
        ranked = [(bands[band], band) for band in findings.band_order]
        band = choose("band", "Band", ranked, state.shown_band, partial(setattr, state, "band"))
        names = ("shrinkage", "priors", "laplace")
        clustered = findings.study.clustered
        return [
            band if len(bands) > 1 else None,
            choice(state.param.clusters if clustered else state.param.rule),
            None
            if clustered
            else Menu("model", "Model", [choice(state.param[name]) for name in names]),
            choice(state.param.false_alarms) if tab == "odd" else None,
        ]

    def _sequel(self) -> Blocks:
        state = self.state
        if state.sequel is None or state.sequel.error:
            return []
        remove = Button("remove-sequel", "Remove", partial(setattr, state, "sequel", None))
        return [
            Text(f"New file: {state.sequel.name}"),
            *state.sequel.reading.choices("new-"),
            remove,
        ]

    def _files(self, draft: Draft) -> Blocks:
        state, findings = self.state, self.state.findings
        instead = table_drop("table", "Open a table", "Open it instead", state.take_file)
        if findings is None:
            return [instead]
        invitation = f"Classify it by the fit to {draft.name}"
        return [
            instead,
            table_drop("sequel", "Classify a new file", invitation, state.take_sequel),
            Menu("download", "Download", self._downloads(draft, findings)),
        ]

    def _downloads(self, draft: Draft, findings: Findings) -> Blocks:
        state, study = self.state, findings.study
        blocks: list[Block] = []
        for file, verdicts, prefix in (
            (draft, findings.own, ""),
            (state.sequel, findings.new, "new-"),
        ):
            if file is None or verdicts is None:
                continue
            tables = {
                "predictions": partial(reports.predictions, study, verdicts, state.false_alarms),
                "posteriors": partial(reports.posteriors, study, verdicts),
                **({} if prefix else {"parameters": partial(reports.parameters, study)}),
            }
            blocks.append(Text(f"For {file.name}, as CSV", "note"))
            blocks += [
                Button(
                    prefix + name,
                    name.capitalize(),
                    partial(self._save, file.name, name, make),
                    enabled=not state.progress(),
                )
                for name, make in tables.items()
            ]
        return blocks

    def _save(self, source: str, what: str, make: Callable[[], pd.DataFrame]) -> None:
        self._saver.save(f"{PurePath(source).stem}-{what}.csv", lambda: to_csv(make()))

    def _troubles(self) -> Block | None:
        """What is wrong with a file that has not displaced the work, or only joins it."""
        state = self.state
        blocks = [refusal(self._unsaved, partial(setattr, self, "_unsaved", ""))]
        for slot in ("incoming", "incoming_sequel", "sequel"):
            draft: Draft | None = getattr(state, slot)
            unjudged = state.judging.error if slot == "sequel" else None
            error = draft.error or unjudged if draft else None
            if draft is None or error is None:
                blocks.append(None)
                continue
            ways_out = [Button(f"dismiss-{slot}", "Dismiss", partial(setattr, state, slot, None))]
            if slot == "incoming" and draft.recipe:
                insist = partial(setattr, draft, "insisted", True)
                ways_out.insert(0, Button("insist", "Open it and choose the columns", insist))
            choices = draft.reading.choices(f"{slot}-")
            blocks.append(draft.reading.trouble(f"{slot}-error", error, *choices, *ways_out))
        return section(*blocks) if any(blocks) else None
