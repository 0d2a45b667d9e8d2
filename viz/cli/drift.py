"""`raolab drift`: the Time tab's job, from the shell."""

import argparse
import json
from pathlib import Path
from typing import Any

from raolab.core.io.grouping import build_populations
from raolab.core.io.output import write_file
from raolab.core.io.timeline import Reading, build_timeline
from raolab.core.populations.drift.control_chart import ControlChart
from raolab.core.populations.drift.series import (
    ChangePoint,
    Shift,
    Timeline,
    TimeSeries,
    change_points_of,
    charts_of,
    check_any_chart,
    departure,
)
from raolab.core.populations.population_set import describe_left_out
from raolab.viz.cli.columns import add_column_options, columns_of, print_columns, recipe_of
from raolab.viz.cli.common import check_outputs, existing, rate
from raolab.viz.cli.reading import naming_flags, read
from raolab.viz.scene.numbers import count, number
from raolab.viz.terminal import with_progress
from raolab.viz.views.common.drift import periods_csv, sentence, unsteady_baseline

_MAX_ALARMS_PRINTED, _MAX_CHANGES_PRINTED = 5, 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Follow a table's populations in time: find where their distribution changed, and which "
        "lie too far from a baseline. What you leave unsaid about the columns is proposed."
    )
    add_column_options(parser)
    chart = parser.add_argument_group("control chart")
    chart.add_argument(
        "--baseline",
        nargs=2,
        metavar=("FIRST", "LAST"),
        help="periods' names, or dates such as 2008-10; default: the first half, up to 30 periods",
    )
    chart.add_argument(
        "--false-alarms",
        type=rate,
        default=0.01,
        metavar="RATE",
        help="how often a steady period may raise an alarm; default: 0.01",
    )
    chart.add_argument(
        "--new",
        type=existing,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="later files, which extend the chart against the same baseline",
    )
    results = parser.add_argument_group("results")
    results.add_argument("-o", "--output", type=Path, metavar="CSV", help="a row for each period")
    results.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = (
        "With --json, `bands`, `columns`, `false_alarms` and `notes` say what was used.\n"
        "Each of the `series` has its `name`, number of `periods`, `baseline`, `limit`, "
        "`changes`, `alarms` and any `note`.\n"
        "A change or an alarm has its `index` from 0, its `period`, a `sentence`, and `what`: a "
        "list of `aspect`, `part`, `bands`, `before` and `after`. An alarm also has its "
        "`distance`, and whether it is `new`."
    )


def run(options: argparse.Namespace) -> None:
    check_outputs([options.output], [options.table, *options.new])
    with naming_flags():
        table = read(options.table, options)
        recipe = recipe_of(table, options)
        first = Reading(table, recipe, build_populations(table, recipe))
        notes = list(map(describe_left_out, first.populations.left_out))
        later = [read(path, options, like=table) for path in options.new]
        timeline = with_progress("Ordering", build_timeline(first, later))
    interval = timeline.interval(*options.baseline) if options.baseline else None
    charts = with_progress("Charting", charts_of(timeline, interval, options.false_alarms))
    check_any_chart(charts)
    changes = with_progress("Looking for changes", change_points_of(timeline))
    if options.output:
        write_file(options.output, periods_csv(timeline, charts, changes))
    every = zip(timeline.series, charts, changes, strict=True)
    summary = {
        "bands": list(timeline.bands),
        "columns": columns_of(recipe),
        "false_alarms": options.false_alarms,
        "notes": [*timeline.notes, *notes],
        "series": [_summary(timeline, *each) for each in every],
    }
    if options.json:
        print(json.dumps(summary, allow_nan=False))
    else:
        _print(summary)


def _described(timeline: Timeline, shifts: list[Shift]) -> dict[str, Any]:
    what = [
        {
            "aspect": shift.aspect.kind,
            "part": shift.part,
            "bands": [timeline.bands[band] for band in shift.aspect.channels],
            "before": shift.before,
            "after": shift.after,
        }
        for shift in shifts
    ]
    return {"sentence": sentence(timeline, shifts), "what": what}


def _summary(
    timeline: Timeline, series: TimeSeries, chart: ControlChart | str, changes: list[ChangePoint]
) -> dict[str, Any]:
    found: dict[str, Any] = {
        "name": series.name,
        "periods": len(series),
        "changes": [
            {"index": x.start, "period": series.names[x.start], **_described(timeline, x.shifts)}
            for x in changes
        ],
    }
    if isinstance(chart, str):
        return found | {"baseline": None, "limit": None, "alarms": [], "note": chart}
    own = set(series.own.tolist())
    return found | {
        "baseline": [series.names[chart.baseline[end]] for end in (0, -1)],
        "limit": chart.limit,
        "alarms": [
            {
                "index": at,
                "period": series.names[at],
                "distance": chart.distances[at],
                "new": at not in own,
                **_described(timeline, [departure(series, chart, at)]),
            }
            for at in chart.alarms.tolist()
        ],
        "note": unsteady_baseline(series, chart, changes),
    }


def _print(summary: dict[str, Any]) -> None:
    every = count(len(summary["series"]), "series", "series")
    print(f"{every}, {count(len(summary['bands']), 'band')}")
    print_columns(summary["columns"])
    print(*summary["notes"], sep="\n")
    for series in summary["series"]:
        changes, alarms = series["changes"], series["alarms"]
        counts = [count(series["periods"], "period"), count(len(changes), "change")]
        print(f"\n{series['name'] or 'The series'}: {', '.join(counts)}")
        for each in changes[-_MAX_CHANGES_PRINTED:]:
            print(f"  {each['period']}  {each['sentence']}")
        _print_rest(len(changes) - _MAX_CHANGES_PRINTED, "earlier")
        if series["baseline"]:
            span, limit = " to ".join(series["baseline"]), number(series["limit"])
            print(f"  {count(len(alarms), 'alarm')} against {span}, beyond {limit} standard errors")
        alarms = sorted(alarms, key=lambda each: (not each["new"], -each["distance"]))
        for each in alarms[:_MAX_ALARMS_PRINTED]:
            name = each["period"] + " (new)" * each["new"]
            print(f"    {name}  {number(each['distance']):>5}  {each['sentence']}")
        _print_rest(len(alarms) - _MAX_ALARMS_PRINTED)
        if series["note"]:
            print(f"  {series['note']}")


def _print_rest(more: int, which: str = "more") -> None:
    if more > 0:
        print(f"    and {more:,} {which}; -o saves them all")
