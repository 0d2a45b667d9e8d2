"""What `raolab classify` does and prints."""

import argparse
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from raolab.core.errors import InputError
from raolab.core.halfplane import reports
from raolab.core.halfplane.rules import RULES
from raolab.core.halfplane.study import Model, Study, Verdicts, below_rate
from raolab.core.io.export import to_csv
from raolab.core.io.grouping import build_populations
from raolab.core.io.output import write_file
from raolab.core.io.recipe import Recipe, complete
from raolab.core.io.revisions import carry_over, without_label
from raolab.core.prose import listed
from raolab.viz.cli.common import check_outputs, print_rows
from raolab.viz.cli.reading import naming_flags, read
from raolab.viz.scene.numbers import count, p_value, percent, probability

_MOST_ROWS_PRINTED = 40


def run(options: argparse.Namespace) -> None:
    check_outputs(
        (options.output, options.posteriors, options.parameters), (options.table, options.predict)
    )
    given: dict[str, Any] = {
        name: value for name, value in vars(options).items() if name in Recipe.__dataclass_fields__
    }
    with naming_flags():
        table = read(options.table, options)
        recipe = complete(table, **given)
        recipe = without_label(recipe) if options.no_label else recipe
        populations, others = build_populations(table, recipe), None
        if options.predict:
            table = read(options.predict, options, like=table)
            others = build_populations(table, carry_over(recipe, table), label_optional=True)
    model = Model(
        options.rule, options.shrinkage, options.priors, options.laplace, options.clusters
    )
    study = Study.fit(populations, model)
    verdicts = study.judge(others)
    if options.output:
        write_file(
            options.output, to_csv(reports.predictions(study, verdicts, options.false_alarms))
        )
    if options.posteriors:
        write_file(options.posteriors, to_csv(reports.posteriors(study, verdicts)))
    if options.parameters:
        write_file(options.parameters, to_csv(reports.parameters(study)))
    summary = _summary(study, verdicts, recipe, options)
    if options.json:
        print(json.dumps(summary, allow_nan=False))
    else:
        _print(summary)


def _summary(
    study: Study, verdicts: Verdicts, recipe: Recipe, options: argparse.Namespace
) -> dict[str, Any]:
    populations, judged = study.populations, verdicts.populations
    notes = [*map(reports.describe_left_out, populations.left_out), *reports.cautions(study)]
    if options.predict:
        notes += [f"In the new file, {reports.describe_left_out(each)}" for each in judged.left_out]
    return {
        "populations": len(populations),
        "classes": list(study.classes),
        "bands": list(populations.bands),
        "rule": "clusters" if study.clustered else study.model.rule,
        **_validation(study, list(RULES) if options.compare else [options.rule]),
        "columns": {name: value for name, value in asdict(recipe).items() if value},
        "left_out": [asdict(each) for each in populations.left_out],
        "notes": notes,
        "odd_ones": [
            {"population": judged.name(int(at)), "p_value": verdicts.odd_p_values[at]}
            for at in below_rate(verdicts.odd_p_values, options.false_alarms)
        ],
        "fit_no_class": [
            judged.name(int(at)) for at in np.flatnonzero(verdicts.p_values < options.false_alarms)
        ],
        "predictions": [
            {
                "population": judged.name(int(at)),
                "predicted": study.classes[verdicts.predicted[at]],
                "probability": verdicts.posteriors[at].max(),
            }
            for at in np.flatnonzero(~verdicts.fitted_to | study.clustered)
        ],
    }


def _validation(study: Study, rules: list[str]) -> dict[str, Any]:
    try:
        found = study.validate(rules)
    except InputError as reason:  # the fit and its predictions still stand
        return {"accuracy": None, "rules": {}, "validation": str(reason)}
    by_rule = {rule: {"mean": found.mean(rule), "spread": found.spread(rule)} for rule in rules}
    return {"accuracy": found.mean(study.model.rule), "rules": by_rule, "validation": found.scheme}


def _print(summary: dict[str, Any]) -> None:
    classes = count(
        len(summary["classes"]),
        *(("cluster",) if summary["rule"] == "clusters" else ("class", "classes")),
    )
    print(
        f"{count(summary['populations'], 'population')}, {classes}, "
        f"{count(len(summary['bands']), 'band')}"
    )
    for name, value in summary["columns"].items():
        if name != "sd_divisor" or summary["columns"]["shape"] == "summary":
            print(
                f"  {name.replace('_', ' ')}: "
                f"{', '.join(value) if isinstance(value, tuple) else value}"
            )
    print(*summary["notes"], "", summary["validation"], sep="\n")
    if summary["rules"]:
        rows = [
            [rule, percent(found["mean"]), f"± {100 * found['spread']:.1f}"]
            for rule, found in summary["rules"].items()
        ]
        print_rows([["rule", "accuracy", "spread"], *rows])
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
    print_rows([header, *rows[:_MOST_ROWS_PRINTED]])
    if len(rows) > _MOST_ROWS_PRINTED:
        print(f"and {len(rows) - _MOST_ROWS_PRINTED:,} more; -o saves them all")
