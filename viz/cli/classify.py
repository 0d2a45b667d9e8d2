"""`raolab classify`: the Data page's job, from the shell."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from raolab.core.errors import InputError
from raolab.core.io.export import to_csv
from raolab.core.io.grouping import build_populations
from raolab.core.io.options import Recipe
from raolab.core.io.output import write_file
from raolab.core.io.recipe import carry_over
from raolab.core.populations import reports
from raolab.core.populations.band_fits import with_fits
from raolab.core.populations.feature_baselines import BASELINES
from raolab.core.populations.population_set import describe_left_out
from raolab.core.populations.predictor import AUTO, STUDY_RULES
from raolab.core.populations.stand_ins import stand_in_notes
from raolab.core.populations.study import ModelOptions, Predictions, Study, below_rate
from raolab.core.prose import listed
from raolab.viz.cli.columns import add_column_options, columns_of, print_columns, recipe_of
from raolab.viz.cli.common import check_outputs, existing, rate
from raolab.viz.cli.reading import naming_flags, read
from raolab.viz.scene.numbers import count, p_value, percent, probability
from raolab.viz.terminal import print_rows, with_progress
from raolab.viz.views.data.reasons import why

_MAX_ROWS_PRINTED = 40


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Fit a classifier to the populations of a table, cross-validate it, and "
        "classify. What you leave unsaid about the columns is proposed, as on the Data page."
    )
    add_column_options(parser)

    model = parser.add_argument_group("model")
    model.add_argument(
        "--rule",
        choices=STUDY_RULES,
        default=AUTO,
        help="default: auto, a blend of several geometries; riemannian is the published rule",
    )
    model.add_argument(
        "--shrinkage",
        type=shrinkage,
        default="auto",
        metavar="auto|N",
        help="how many imaginary populations steady each class's spread; 0 is the published fit",
    )
    model.add_argument(
        "--priors",
        choices=("equal", "frequency"),
        default="equal",
        help="how likely each class is beforehand; default: equal",
    )
    model.add_argument(
        "--laplace",
        action="store_true",
        help="ignore small populations' sampling noise; like --shrinkage, it does not affect auto",
    )
    model.add_argument(
        "--clusters",
        type=int,
        metavar="K",
        help="without labels; default: as many as the data show",
    )
    model.add_argument(
        "--false-alarms",
        type=rate,
        default=0.01,
        metavar="RATE",
        help="how often a true member of a class may be called odd; default: 0.01",
    )
    model.add_argument(
        "--compare",
        action="store_true",
        help="cross-validate every rule, and LDA, k-nearest neighbours and a random forest",
    )

    results = parser.add_argument_group("results")
    results.add_argument(
        "--predict", type=existing, metavar="NEW", help="classify this file by the fit"
    )
    results.add_argument(
        "-o", "--output", type=Path, metavar="CSV", help="the predictions, of NEW if it is given"
    )
    results.add_argument(
        "--posteriors", type=Path, metavar="CSV", help="the probability of every class"
    )
    results.add_argument(
        "--parameters",
        type=Path,
        metavar="CSV",
        help="each class's parameters in each band, in the 2014 paper's scale",
    )
    results.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = (
        "With --json, `populations`, `classes`, `bands`, `families`, `rule` and `columns` say "
        "what was used.\n"
        "`accuracy` is cross-validated, from 0 to 1, or null if that is impossible. "
        "`validation` says how the folds were made.\n"
        "`rules` has each validated rule's `mean` and `spread`. --compare adds `lda`, `knn`, "
        "`forest` and each one's `calibration_error`.\n"
        "`why` has a `summary`, `notes`, the blend's `weights`, and up to 40 `findings`. A "
        "finding has an `aspect`, `bands`, `accuracy`, the `higher` and `lower` classes, "
        "`follows_level` and a `sentence`.\n"
        "`odd_ones` has the `population` and `p_value` of each that is odd for its class. "
        "`fit_no_class` names those that fit no other class either.\n"
        "`predictions` has the `population`, `predicted` class and `probability` of each new, "
        "unlabelled or clustered population.\n"
        "`left_out` says what was not used as it stands, why, and its `fate`. `notes` holds "
        "cautions."
    )


def shrinkage(text: str) -> str | float:
    return text if text == "auto" else float(text)


def run(options: argparse.Namespace) -> None:
    check_outputs(
        (options.output, options.posteriors, options.parameters), (options.table, options.predict)
    )
    with naming_flags():
        table = read(options.table, options)
        recipe = recipe_of(table, options)
        populations, others = with_fits(build_populations(table, recipe)), None
        if options.predict:
            table = read(options.predict, options, like=table)
            others = build_populations(table, carry_over(recipe, table), label_optional=True)
    model = ModelOptions(
        options.rule, options.shrinkage, options.priors, options.laplace, options.clusters
    )
    study = with_progress("Fitting", Study.fit_steps(populations, model))
    predicted = with_progress("Classifying", study.prediction_steps(others))
    if options.output:
        write_file(
            options.output, to_csv(reports.predictions(study, predicted, options.false_alarms))
        )
    if options.posteriors:
        write_file(options.posteriors, to_csv(reports.posteriors(study, predicted)))
    if options.parameters:
        write_file(options.parameters, to_csv(reports.parameters(study)))
    validation, verdict = _validation(study, options.compare)
    summary = _summary(study, predicted, recipe, validation, options)
    if options.json:
        summary["notes"] += verdict
        print(json.dumps(summary, allow_nan=False))
    else:
        _print(summary, verdict)


def _summary(
    study: Study,
    predicted: Predictions,
    recipe: Recipe,
    validation: dict[str, Any],
    options: argparse.Namespace,
) -> dict[str, Any]:
    populations, judged = study.populations, predicted.populations
    notes = reports.notes(study)
    if options.predict:
        notes += [f"In the new file, {describe_left_out(each)}" for each in judged.left_out]
        notes += [f"In the new file, {note}" for note in stand_in_notes(judged)]
    if options.parameters:
        notes.append(reports.parameters_note(study))
    if study.blend and (options.laplace or options.shrinkage != "auto"):
        notes.append(
            "--shrinkage and --laplace do not change the predictions of the rule auto. "
            "For the published rule, add --rule riemannian."
        )
    return {
        "populations": len(populations),
        "classes": list(study.classes),
        "bands": list(populations.bands),
        "families": [fit.name for fit in populations.fits],
        "rule": "clusters" if study.clustered else study.model.rule,
        **validation,
        "why": with_progress("Trying every aspect", why(study)),
        "columns": columns_of(recipe),
        "left_out": [asdict(each) for each in populations.left_out],
        "notes": notes,
        "odd_ones": [
            {"population": judged.name(int(at)), "p_value": predicted.odd_p_values[at]}
            for at in below_rate(predicted.odd_p_values, options.false_alarms)
        ],
        "fit_no_class": [
            judged.name(int(at)) for at in np.flatnonzero(predicted.p_values < options.false_alarms)
        ],
        "predictions": [
            {
                "population": judged.name(int(at)),
                "predicted": study.classes[predicted.predicted[at]],
                "probability": predicted.posteriors[at].max(),
            }
            for at in np.flatnonzero(~predicted.fitted_to | study.clustered)
        ],
    }


def _validation(study: Study, compare: bool) -> tuple[dict[str, Any], list[str]]:
    """Its part of the summary and, if rules were compared, the sentence that says which won."""
    chosen = study.model.rule
    rules = [*STUDY_RULES, *BASELINES] if compare else [chosen]
    try:
        steps = study.model.validation_steps(study.populations, rules, calibrated=compare)
        found = with_progress("Cross-validating", steps)
    except InputError as reason:  # the fit and its predictions still stand
        return {"accuracy": None, "rules": {}, "validation": str(reason)}, []
    by_rule = {rule: {"mean": found.mean(rule), "spread": found.spread(rule)} for rule in rules}
    for rule in rules if compare else ():
        by_rule[rule]["calibration_error"] = found.reliability(rule).error
    verdict = [found.verdict(chosen, {rule: rule for rule in rules})] if compare else []
    return {"accuracy": found.mean(chosen), "rules": by_rule, "validation": found.scheme}, verdict


def _print(summary: dict[str, Any], verdict: list[str]) -> None:
    nouns = ("cluster", "clusters") if summary["rule"] == "clusters" else ("class", "classes")
    classes, bands = count(len(summary["classes"]), *nouns), count(len(summary["bands"]), "band")
    print(f"{count(summary['populations'], 'population')}, {classes}, {bands}")
    print_columns(summary["columns"])
    print(*summary["notes"], "", summary["validation"], sep="\n")
    if summary["rules"]:
        rows = [["rule", "accuracy", "spread"] + ["calibration error"] * bool(verdict)]
        for rule, found in summary["rules"].items():
            error = [f"{found['calibration_error']:.2f}"] if verdict else []
            rows.append([rule, percent(found["mean"]), f"± {100 * found['spread']:.1f}", *error])
        print_rows(rows)
    for sentence in verdict:
        print(sentence)
    if len(summary["classes"]) > 1:
        reasons = summary["why"]
        leading = [each["sentence"] for each in reasons["findings"] if not each["follows_level"]]
        print("", reasons["summary"], *(f"  {x}" for x in leading[:3]), *reasons["notes"], sep="\n")
    if odd := summary["odd_ones"]:
        print(f"\nOdd for their own class ({len(odd):,}):")
        rows = [[each["population"], p_value(each["p_value"])] for each in odd]
        _print_some(["population", "p-value"], rows)
    if odd := summary["fit_no_class"]:
        print(f"\nOf those, fitting no class ({len(odd):,}): {listed(odd, 10)}")
    if predictions := summary["predictions"]:
        print()
        rows = [
            [each["population"], each["predicted"], probability(each["probability"])]
            for each in predictions
        ]
        _print_some(["population", "predicted", "probability"], rows)


def _print_some(header: list[str], rows: list[list[str]]) -> None:
    print_rows([header, *rows[:_MAX_ROWS_PRINTED]])
    if len(rows) > _MAX_ROWS_PRINTED:
        print(f"and {len(rows) - _MAX_ROWS_PRINTED:,} more; -o saves them all")
