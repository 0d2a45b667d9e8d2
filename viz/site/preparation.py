"""Turns a course into what a browser can run, and says which of the lecturer's data that holds."""

import gzip
import pickle
from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from typing import Any, cast, get_args

import numpy as np

from raolab.core.arithmetic import names_in
from raolab.core.errors import InputError
from raolab.core.populations.band_fits import band_fits
from raolab.core.populations.calibration import Priors
from raolab.core.populations.diagnostics import heavy_bands
from raolab.core.populations.feature_baselines import BASELINES
from raolab.core.populations.population_set import PopulationSet, ReducedSet
from raolab.core.populations.predictor import AUTO, STUDY_RULES, data_of
from raolab.core.populations.study import ModelOptions, Study
from raolab.core.prose import listed
from raolab.core.steps import finish
from raolab.viz.course.script import Course, Embed, Exercise, Script
from raolab.viz.site.edition import Edition
from raolab.viz.site.recorder import LessonRecorder, Store, needs_recording
from raolab.viz.site.reduced import Reduced, StoredBlend
from raolab.viz.views.data.step import Step
from raolab.viz.views.data.validate import Validate, cross_validate

_OWN_TABLE = Embed("estimate.table", "table", 1, {}, {}, {}, {})
_IN_A_RECORDING = {
    "table": "the fits, each row's values as the figure draws them, the names of its columns of "
    "numbers, and examples of any cells that were left out",
    "data.time": "no rows, but its populations' names, dates and places as the figures draw them, "
    "and the changes and histograms that are shown",
    "picture": "the picture as the figure shows it, without its metadata",
}
_MAY_NEED_APP = (
    b"<p><em>Its figure is a recording here, so this goal may need the installed raolab app."
    b"</em></p>"
)


class Preparation:
    def __init__(self, course: Course, store: Store) -> None:
        self._store = store
        #: A sentence for each of the lecturer's files.
        self.held: list[str] = []
        self._reels = {"recorded-estimate.table": LessonRecorder("own", [_OWN_TABLE]).reel(store)}
        self._tables: dict[str, Reduced] = {}
        lessons, handouts = {}, {}
        for key, script in course.lessons.items():
            lessons[key] = replace(self._without_files(key, script), handouts={})
            handouts[key] = {
                target: (source.name, store(source.read()))
                for target, source in script.handouts.items()
            }
            self._note_whole_files(script)
        if any(script.exercises for script in course.lessons.values()):
            self.held.append("The exercises' answers and solutions.")
        self.held = list(dict.fromkeys(self.held))
        self.edition = Edition(
            replace(course, lessons=lessons), self._reels, self._tables, handouts
        )

    def _without_files(self, key: str, script: Script) -> Script:
        embeds = [part for part in script.parts if isinstance(part, Embed)]
        #: By its line, what stands in a block's place. A recording may leave a block nothing.
        instead: dict[int, Embed | None] = {}
        for name in dict.fromkeys(embed.name for embed in embeds):
            blocks = [embed for embed in embeds if embed.name == name]
            if blocks[0].view.startswith("data.") and not needs_recording(blocks[0]):
                changed = self._reduced(key, script, blocks)
            elif any(map(needs_recording, blocks)):
                changed = self._recorded(key, script, blocks)
            else:
                continue
            instead |= dict.fromkeys(block.line for block in blocks) | {x.line: x for x in changed}
        parts = (instead.get(x.line, x) if isinstance(x, Embed) else x for x in script.parts)
        recorded = {embed.name for embed in embeds if needs_recording(embed)}
        parts = (_with_caution(x, recorded) if isinstance(x, Exercise) else x for x in parts)
        return replace(script, parts=[part for part in parts if part])

    def _recorded(self, key: str, script: Script, blocks: Sequence[Embed]) -> list[Embed]:
        name = blocks[0].name
        recorder, view = LessonRecorder(key, blocks), _view_name(key, name)
        values = [value.name for passage in script.passages for value in passage.values]
        read = [each.partition(".")[2] for each in values if each.startswith(f"{name}.")]
        reel = self._reels[view] = recorder.reel(self._store, read)
        for kind, (source, _) in blocks[0].files.items():
            what = _IN_A_RECORDING.get(kind, _IN_A_RECORDING["picture"])
            what = _IN_A_RECORDING.get(blocks[0].view, what)
            self.held.append(f"{source.name}, in {script.file}: {what}.")
        return recorder.embeds_of(view, reel)

    def _reduced(self, key: str, script: Script, blocks: Sequence[Embed]) -> list[Embed]:
        first, recorder = blocks[0], LessonRecorder(key, blocks)
        recorder.settle()
        if (findings := cast(Step, recorder.view).analysis.findings) is None:
            raise InputError(f"{script.file}:{first.line}: The table gives no populations.")
        populations, view = reduce(findings.study.populations), _view_name(key, first.name)
        shown = {name for block in blocks for name in block.show or ()}
        content = _in_advance(cast(Step, recorder.view), findings.study, populations, shown)
        file = self._store(gzip.compress(pickle.dumps(content, 5), 6, mtime=0))
        self._tables[view] = Reduced(first.view, file)
        for source, _ in first.files.values():
            self.held.append(f"{source.name}, in {script.file}: {_described(populations)}")
        # How the file is read names its sheets and columns, and is settled now.
        kept = {
            name: setting
            for name, setting in first.set.items()
            if name.startswith("file.selection.") or not name.startswith(("file.", "earlier."))
        }
        return [replace(x, view=view, files={}, set=kept if x is first else {}) for x in blocks]

    def _note_whole_files(self, script: Script) -> None:
        if names := [source.name for source in script.handouts.values()]:
            self.held.append(f"{listed(names, 20)}, which {script.file} links to: the whole file.")
        if any(b"<img " in passage.html for passage in script.passages):
            self.held.append(f"The pictures in {script.file}: whole, with any metadata.")


def _in_advance(
    step: Step, first: Study, reduced: ReducedSet, shown: Collection[str]
) -> dict[str, Any]:
    """The results that need the rows, for each model that the `shown` controls can choose.

    The other rules' first validations are among them, which would keep a browser busy for long.
    """
    priors = get_args(Priors) if "priors" in shown else [first.model.priors]
    automatic = [ModelOptions(AUTO, priors=x, clusters=first.model.clusters) for x in priors]
    studies = {first.model: first}
    for model in automatic if first.populations.classes else ():
        studies[model] = studies.get(model) or Study.fit(first.populations, model)
    validations = {}
    if isinstance(step, Validate) and (contest := step.contest) and not step.validation.error:
        wanted = [first.model.for_rule(rule) for rule in STUDY_RULES]
        wanted += [model.for_rule(rule) for model in automatic for rule in (AUTO, *BASELINES)]
        validations = finish(cross_validate(contest, wanted))
    return {
        "populations": reduced,
        "studies": {model: _without_rows(study, reduced) for model, study in studies.items()},
        "validations": validations,
    }


def _without_rows(study: Study, reduced: ReducedSet) -> Study:
    if blend := study.blend:
        own = study.predict()
        others = data_of(study.populations, np.flatnonzero(~own.fitted_to))
        answers = finish(blend.log_posteriors(others))
        stored = StoredBlend(
            blend.weights, blend.thinned_to, own.posteriors[own.fitted_to], answers
        )
        study = replace(study, predictor=cast(Any, stored))
    return replace(study, populations=reduced)


def _view_name(lesson: str, block: str) -> str:
    """Its first word tells Copy as Markdown that no course could name this view."""
    return f"recorded-in-{lesson}.{block}"


def _described(populations: ReducedSet) -> str:
    facts = {
        "name": True,
        "class": bool(populations.classes),
        "predicted probabilities": len(populations.classes) > 1,
        "size": populations.sizes is not None,
        "time": populations.times is not None,
        "group": populations.groups is not None,
    }
    words = (
        f"no rows, but each of its {len(populations):,} populations (such as "
        f"“{populations.name(0)}”) with its {', '.join(x for x in facts if facts[x])}, and its "
        f"mean and standard deviation in {listed(populations.bands, 8)}."
    )
    fits = zip(populations.bands, populations.fits, strict=True)
    if others := [band for band, fit in fits if fit.name != "normal"]:
        words += f" In {listed(others, 8)} it has its shares, or its fit in another family."
    if populations.gaps[0].any():
        words += " Some are constant in a band, which tells all their values there."
    if populations.sizes is not None and (populations.sizes[populations.measured] <= 2).any():
        words += " Some have only two values, which anyone can work out from these."
    return words


def _with_caution(exercise: Exercise, recorded: Collection[str]) -> Exercise:
    """A goal on a recording may need a control that the recording lacks."""
    names = (name for formula in exercise.formulas for name in names_in(formula))
    if not (exercise.goal and any(name.partition(".")[0] in recorded for name in names)):
        return exercise
    html = exercise.question.html + _MAY_NEED_APP
    return replace(exercise, question=replace(exercise.question, html=html))


def reduce(populations: PopulationSet) -> ReducedSet:
    """What needs the rows is worked out now."""
    kept = {each.name: getattr(populations, each.name) for each in fields(populations)}
    kept |= {"keys": None, "left_out": (), "samples": None, "heavy": heavy_bands(populations)}
    kept |= {"fits": band_fits(populations), "first_rows": None}
    return ReducedSet(**kept, names=tuple(map(populations.name, range(len(populations)))))
