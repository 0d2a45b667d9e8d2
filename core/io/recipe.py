"""Proposes the recipe that turns a table into populations.

The proposal comes from the columns' content and names:

- A summary needs names that say so, as `mean` and `sd` do. A standard error is no sd.
- Numbered columns are read across only if they are named as readings are (`Sample 1`), or the
  rows as sets are (`Batch`, `Lot`, `Subgroup`).
- Counts need a name for each row. The numbers add up to 1 or 100, or are whole and either keep
  their total, have a `Total` column, or scatter by over 30 % of their mean.
- A long table is a frequency table if its last column has a name such as `count`, `n` or `freq`,
  the one before it holds the values, and no row repeats.
- Row numbers and counters within a batch are passed over. Text is taken for values only if the
  table measures no number.
- Wide tables of positive series that wander, as prices do, get log returns.
"""

from collections import Counter
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from raolab.core.errors import InputError, check_choice
from raolab.core.io.dates import period_numbers
from raolab.core.io.kinds import KEY_WORDS, LABEL_WORDS, words
from raolab.core.io.options import MAX_CATEGORIES, MAX_CLASSES, Period, Recipe, Shape
from raolab.core.io.survey import COUNTER_WORDS, Survey, are_shares
from raolab.core.io.tables import Table
from raolab.core.populations.summaries import MEAN_WORDS, SD_WORDS, SIZE_WORDS

_READING_WORDS = {"sample", "rep", "replicate", "reading", "obs", "measurement", "trial"}
# An id or a label beside numbered columns is no evidence, since a table of features has them too.
_SET_WORDS = {"batch", "lot", "run", "group", "subgroup", "population", "recording", "session"}
_TOTAL_WORDS = {"total", "sum", "all"}
_COUNT_WORDS = {"n", "count", "counts", "cnt", "freq", "frequency", "anzahl"}
# A count for each of these is a repeated measurement, and no frequency of a value.
_OCCASION_WORDS = {"time", "minute", "hour", "day", "weekday", "quarter", "season", "visit", "wave"}
_OCCASION_WORDS |= {"site", "plot", "station", "location", "observer", "dose"}
# Rows that make a good population.
_ENOUGH = 20

# A standard error, or a deviation in per cent of the mean, is another quantity.
_NOT_SD = {"error", "err", "rel", "relative", "pct", "percent"}
_FILLER = {"standard", "dev", "samp", "pop", "of"}


def propose(table: Table, shape: Shape | None = None) -> Recipe:
    """Guess a whole `Recipe`. Where the table gives no clue, the recipe is left incomplete."""
    survey = Survey(table)
    if shape in (None, "long") and (counted := _frequency_table(survey)):
        return counted
    by_shape = {"long": _long, "wide": _wide, "across": _across, "summary": _summary}
    return (by_shape | {"counts": _counts})[shape or _shape(survey)](survey)


def complete(table: Table, **given: Any) -> Recipe:
    """A recipe with the fields that were given, and a proposal for what they leave open.

    Parameters
    ----------
    table : Table
    **given
        Fields of `Recipe`. None and empty sequences count as not given. A transform is proposed
        only with the values, and a period or window only with the population.
    """
    given = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in given.items()
        if value is not None and value not in ((), [])
    }
    survey = Survey(table)
    if "families" in given:
        given["families"] = dict(given["families"])
    if "count" in given:
        given.setdefault("shape", "long")
    if counted := _frequency_table(survey):
        given = _left_open(counted, given) | given
    if "shape" not in given:
        if given.keys() & {"sds", "sizes", "sd_divisor"}:
            given["shape"] = "summary"
        elif given.get("label_by_column"):
            given["shape"] = "wide"
        else:
            shape = _shape(survey)
            means = _summary(survey).values if shape == "summary" else ()
            keyed = shape == "wide" and given.keys() & {"population", "label"}
            raw = shape == "summary" and not set(given.get("values", ())) <= set(means)
            raw |= shape == "across" and bool(given.keys() & {"period", "window", "values"})
            if shape == "counts":
                # Some of the columns, or rows that share a population, are measurements.
                raw = bool(given.keys() & {"period", "window", "transform", "families"})
                raw |= not set(_counts(survey).values) <= set(given.get("values", table.columns))
                if "population" in given:
                    keys = filter(None, (*given["population"], given.get("label")))
                    raw |= survey.count_groups(list(keys)) < len(table)
            given["shape"] = "long" if keyed or raw else shape
    check_choice("shape", given["shape"], get_args(Shape))
    roles = (*given.get("population", ()), *map(given.get, ("label", "date", "group", "count")))
    taken = {table.find(name) for name in (*roles, *given.get("sds", ())) if name}
    valued = {table.find(name) for name in given.get("values", ())}
    survey.measures = [name for name in survey.measures if name not in taken]
    survey.keys = [name for name in survey.keys if name not in (*valued, given.get("count"))]
    if "date" in given or survey.date in valued:
        survey.date = given.get("date")
    if given["shape"] == "summary":
        guess = _summary(survey, given.get("values", ()))
    elif given["shape"] == "across":
        guess = _across(survey)
    elif given["shape"] == "counts":
        guess = _counts(survey)
    else:
        guess = (
            _wide(survey)
            if given["shape"] == "wide"
            else _long(
                survey, given.get("label"), given.get("values", ()), given.get("population", ())
            )
        )
    if "values" in given:
        guess = replace(guess, transform="none")
    if given.keys() & {"population", "period", "window"}:
        guess = replace(guess, period=None, window=None)
    if "label" in given:
        guess = replace(guess, label_by_column=False)
    if "population" in given:
        guess = replace(guess, label=None)
    if guess.shape == "wide" and given.keys() & {"period", "window"} and "label" not in given:
        guess = replace(guess, label_by_column=True)
    recipe = replace(guess, **given)
    for name in recipe.families:
        check_choice("band of a family", name, recipe.band_columns)
    return recipe


def _frequency_table(survey: Survey) -> Recipe | None:
    """Names, a value and how often it occurred, as `GROUP BY`, `value_counts` and `melt` give."""
    table = survey.table
    columns = [name for name in table.columns if name not in table.index]
    if len(columns) < 3 or survey.date:
        return None
    *keys, value, count = columns
    if not (
        count in survey.samples and _COUNT_WORDS & set(words(count)) and len(words(count)) == 1
    ):
        return None
    if (KEY_WORDS | LABEL_WORDS - {"category"} | COUNTER_WORDS | _OCCASION_WORDS) & set(
        words(value)
    ):
        return None
    if not (survey.whole(count) and (survey.known(count) >= 0).all()):
        return None
    if not set(keys) <= set(survey.names) or survey.levels(value) > MAX_CATEGORIES:
        return None
    if survey.count_groups([*keys, value]) < len(table):
        return None
    if value in survey.samples:
        # Numbers that every population has once each are a design, such as days 1 to 10.
        is_value = survey.levels(value) * survey.count_groups(keys) > 1.1 * len(table)
    else:
        is_value = len(set(map(stem, table.categories(value)[1].to_pylist()))) > 1
    if not is_value or len(table) < 2 * max(survey.count_groups(keys), 2 * survey.levels(value)):
        return None
    named = _named_rows(survey, [value, count], [])
    return replace(named, values=(value,), count=count)


def _left_open(counted: Recipe, given: dict[str, Any]) -> dict[str, Any]:
    """The fields of a proposed frequency table, or none if the user has contradicted it."""
    found = {"shape": "long", "values": counted.values, "count": counted.count}
    keys = {*given.get("population", ()), given.get("label"), given.get("group")}
    if (
        any(given.get(name, value) != value for name, value in found.items())
        or not given.keys() <= {*found, "population", "label", "group", "families", "transform"}
        or keys & {*counted.values, counted.count}
    ):
        return {}
    if not given.keys() & {"population", "label"}:
        found |= {"population": counted.population, "label": counted.label}
    return {name: value for name, value in found.items() if value}


def _shape(survey: Survey) -> Shape:
    means, sds, _ = summary_columns(survey)
    if means and sds and all((survey.known(name) >= 0).mean() > 0.9 for name in sds):
        return "summary"
    if _rows_are_populations(survey):
        return "across"
    if _holds_counts(survey):
        return "counts"
    values = survey.measures
    if survey.keys or len(values) < 2:
        return "long"
    spreads = np.array([survey.known(name).std() for name in values])
    levels = [survey.known(name).mean() for name in values]
    alike = spreads.max() < 5 * spreads.min() and np.ptp(levels) < 10 * spreads.max()
    wide = len(set(map(stem, values))) == 1 or _are_prices(survey) or (alike and not survey.date)
    return "wide" if wide else "long"


def stem(name: str) -> str:
    """What "Sample 1" and "Sample 2" have in common."""
    return "".join(filter(str.isalpha, name)).casefold()


def _readings(survey: Survey) -> list[str]:
    """The largest set of numeric columns whose names differ only in their numbers."""
    numeric = [n for n in survey.samples if n not in survey.table.index and len(survey.known(n))]
    common, count = Counter(map(stem, numeric)).most_common(1)[0] if numeric else ("", 0)
    return [name for name in numeric if stem(name) == common] if count > 1 else survey.measures


def _rows_are_populations(survey: Survey) -> bool:
    """Numbered columns with the same kind of values, in rows that each have a name of their own."""
    readings, rows = _readings(survey), len(survey.table)
    if len(readings) < 3 or len(set(map(stem, readings))) > 1:
        return False
    spreads = np.array([survey.known(name).std() for name in readings])
    levels = [survey.known(name).mean() for name in readings]
    if np.ptp(levels) > 2 * np.median(spreads) or spreads.max() > 4 * np.median(spreads):
        return False
    names = [name for name in survey.names if name not in readings]
    repeated = stem(readings[0]) in _READING_WORDS
    evidence = _SET_WORDS | KEY_WORDS | LABEL_WORDS if repeated else _SET_WORDS
    if repeated and rows > len(readings):
        names += filter(None, [survey.date])
    elif not any(evidence & set(words(name)) for name in names):
        return False
    # Row numbers, or a counter beside the name of a batch, would make each row unique too.
    names = [name for name in names if name not in survey.table.index]
    names = [name for name in names if name in survey.keys or 2 * survey.levels(name) > rows]
    return bool(names) and survey.count_groups(names) == rows


def _category_columns(survey: Survey) -> tuple[list[str], list[str]]:
    """The columns that may count categories, and any that holds their total or their n."""
    sizes = [name for name in survey.measures if set(words(name)) <= (SIZE_WORDS | _TOTAL_WORDS)]
    return [name for name in survey.measures if name not in sizes], sizes[:1]


def _holds_counts(survey: Survey) -> bool:
    """Rows that each have a name of their own, and shares that add up, or counts."""
    columns, sizes = _category_columns(survey)
    if len(columns) < 2 or not all(name in survey.samples for name in columns):
        return False
    cells = np.nan_to_num(np.stack([survey.samples[name] for name in columns], axis=1))
    names = [name for name in survey.names if name not in survey.table.index]
    names = [name for name in names if not COUNTER_WORDS & set(words(name))]
    if cells.min() < 0 or not names or survey.count_groups(names) < len(survey.table):
        return False
    totals = cells.sum(axis=1)
    # Shares vary against each other, so that their total varies far less than they do.
    add_up = totals.var() < 0.25 * cells.var(axis=0).sum()
    if add_up and are_shares(totals):
        return True
    if (cells % 1).any() or any(_SET_WORDS & set(words(name)) for name in survey.keys):
        return False
    if add_up or any((survey.samples[name] == totals).all() for name in sizes):
        return True
    # Counts scatter about as widely as they are large, which measurements seldom do.
    return not survey.date and bool((cells.std(axis=0) > 0.3 * cells.mean(axis=0)).all())


def _counts(survey: Survey) -> Recipe:
    values, sizes = _category_columns(survey)
    totals = np.nansum([survey.samples[name] for name in values], axis=0)
    if sizes and not (are_shares(np.atleast_1d(totals)) and np.ptp(survey.known(sizes[0]))):
        sizes = []
    recipe = _named_rows(survey, [*values, *sizes], values, tied=False)
    return replace(recipe, shape="counts", values=tuple(values), sizes=tuple(sizes))


def _categories(survey: Survey, named: tuple[str | None, ...]) -> list[str]:
    """In a table that measures no number, the columns of text that vary within a population."""
    keys = [name for name in survey.keys if name not in named]
    population = [name for name in named[1:] if name]
    if not population and len(keys) > 1:
        unit = max(keys, key=lambda x: (bool(KEY_WORDS & set(words(x))), survey.levels(x)))
        population = [unit] if survey.levels(unit) >= 12 or KEY_WORDS & set(words(unit)) else []
    found = [
        name
        for name in keys
        if survey.table.kinds[name] == "text"
        and survey.levels(name) <= MAX_CATEGORIES
        and not (KEY_WORDS | {"label", "class"}) & set(words(name))
        and not any(survey.fixes(unit, name) for unit in population)
    ]
    if population:
        # Where each class numbers its own batches, its rows stand together, and answers do not.
        runs = {x: np.count_nonzero(np.diff(survey.table.categories(x)[0])) for x in found}
        return [name for name in found if runs[name] > 2 * survey.levels(name)] or found[-1:]
    return found[-1:]


def _are_prices(survey: Survey) -> bool:
    """Positive series that wander, so that their changes say more than their levels."""
    if not survey.dates or not survey.measures:
        return False
    wandering = []
    for name in survey.measures:
        head = survey.heads[name]
        head = head[np.argsort(survey.dates.instants[: len(head)], kind="stable")]
        head = head[~np.isnan(head)]
        if len(head) < 60 or head.min() <= 0:
            return False
        wandering.append(np.diff(head).var() < max(0.02, 30 / len(head)) * head.var())
    return bool(np.mean(wandering) > 0.7)


def _wide(survey: Survey) -> Recipe:
    period = _period(survey, [])
    return Recipe(
        shape="wide",
        values=tuple(survey.measures),
        label_by_column=bool(period),
        date=survey.date,
        period=period,
        transform="log-return" if _are_prices(survey) else "none",
    )


def _long(
    survey: Survey,
    label: str | None = None,
    given: tuple[str, ...] = (),
    population: tuple[str, ...] = (),
) -> Recipe:
    values, categories = survey.measures, []
    if not given and not any(survey.is_measured(name) for name in values):
        categories = _categories(survey, (label, *population))
    keys = [name for name in survey.keys if name not in (label, *categories)]
    unit = max(
        (name for name in keys if not LABEL_WORDS & set(words(name))),
        key=lambda name: (survey.levels(name), bool(KEY_WORDS & set(words(name)))),
        default=None,
    )
    label = label or _label(survey, [name for name in keys if name != unit], unit, values)
    recipe = Recipe(values=tuple(categories or values), label=label, date=survey.date)
    few = unit is None or (survey.levels(unit) < 12 and not KEY_WORDS & set(words(unit)))
    if unit and not few:
        return replace(recipe, label=label or _lone_class(survey), population=(unit,))
    series = [name for name in (label, unit) if name]
    length = len(survey.table) // survey.count_groups(series)
    period = _period(survey, series)
    window = None
    if not period and length >= 3 * _ENOUGH and not (label and unit):
        window = _ENOUGH if length < 1000 else 100
    if (period or window) and not label:
        label, unit = unit, None
    if not (period or window or series) and survey.date:
        unit = survey.date
    label, population = label or _lone_class(survey), (unit,) if unit else ()
    return replace(recipe, label=label, population=population, period=period, window=window)


def _lone_class(survey: Survey) -> str | None:
    """A column called "class" or the like says that all rows are one class, not some clusters."""
    called = (name for name in survey.names if LABEL_WORDS & set(words(name)))
    return next((name for name in called if survey.levels(name) == 1), None)


def _label(survey: Survey, keys: list[str], unit: str | None, values: list[str]) -> str | None:
    # A plain label with too many classes is still proposed, so that the user hears of the limit.
    keys = [
        name
        for name in keys
        if survey.levels(name) <= MAX_CLASSES
        or LABEL_WORDS & set(words(name))
        or (unit and len(keys) == 1 and survey.fixes(unit, name))
    ]
    if unit:
        keys = [name for name in keys if not survey.fixes(name, unit)]

    def merit(name: str) -> tuple[bool, bool, bool, float]:
        return (
            bool(LABEL_WORDS & set(words(name))),
            bool(unit and survey.fixes(unit, name)),
            not KEY_WORDS & set(words(name)),
            survey.separation(name, values),
        )

    return max(keys, key=merit, default=None)


def _period(survey: Survey, series: list[str]) -> Period | None:
    """The shortest period that holds enough rows, or else the longest that holds a few."""
    if not survey.dates or not survey.dates.calendar:
        return None
    clock, best = survey.dates.clock, None
    clock = np.nan_to_num(clock, nan=np.fmin.reduce(clock))
    for period in get_args(Period):
        numbers = period_numbers(clock, period)
        count = survey.count_groups(series, numbers - numbers.min())
        if count >= 2 * survey.count_groups(series) and len(clock) >= 3 * count:
            best = period
            if len(clock) >= 0.75 * _ENOUGH * count:
                break
    return best


def _across(survey: Survey) -> Recipe:
    values = _readings(survey)
    return replace(_named_rows(survey, values, values), shape="across", values=tuple(values))


def _summary(survey: Survey, given: tuple[str, ...] = ()) -> Recipe:
    means, sds, sizes = summary_columns(survey, given)
    values = [name for name in means + sds if name in survey.samples]
    whole_population = any({"pop", "stdevp"} & set(words(name)) for name in sds)
    return replace(
        _named_rows(survey, [*means, *sds, *sizes], values),
        shape="summary",
        values=means,
        sds=sds,
        sizes=sizes,
        sd_divisor="n" if whole_population else "n-1",
    )


def _named_rows(survey: Survey, taken: list[str], values: list[str], tied: bool = True) -> Recipe:
    """The population, label and date of a table that has a row for each population.

    `tied` prefers a label that a population's name settles to one that separates better.
    """
    names = [name for name in survey.names if name not in taken]
    unit = max(
        (name for name in names if not LABEL_WORDS & set(words(name))),
        key=lambda name: (survey.levels(name), name not in survey.table.index),
        default=None,
    )
    if unit and survey.levels(unit) < len(survey.table) / 2 and len(names) == 1:
        unit = None
    keys = [name for name in survey.keys if name in names and name != unit]
    label = _label(survey, keys, unit if tied or len(keys) < 2 else None, values)
    population = [unit] if unit else []
    for name in filter(None, (survey.date, *names)):
        known = [*population, *filter(None, [label])]
        if survey.count_groups([*known, name]) > survey.count_groups(known):
            population.append(name)
    return Recipe(
        population=tuple(population), label=label or _lone_class(survey), date=survey.date
    )


def summary_columns(
    survey: Survey, means: tuple[str, ...] = ()
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """Columns of means, standard deviations and sizes, known by their names."""

    def called(vocabulary: set[str]) -> list[str]:
        return [name for name in survey.samples if vocabulary & set(words(name))]

    def stem(name: str) -> set[str]:
        return set(words(name)) - MEAN_WORDS - SD_WORDS - SIZE_WORDS - _FILLER

    def partners(names: list[str]) -> tuple[str, ...]:
        found = [next((n for n in names if stem(n) == stem(mean)), "") for mean in means]
        return tuple(found) if all(found) else tuple(names) if len(names) == len(means) else ()

    stems = [stem(name) for name in called(MEAN_WORDS)]
    sds = [name for name in called(SD_WORDS) if not _NOT_SD & stem(name).difference(*stems)]
    sizes = [name for name in called(SIZE_WORDS) if survey.whole(name) or not stem(name)]
    sizes = [name for name in sizes if name not in sds and name not in called(MEAN_WORDS)]
    rest = [name for name in survey.samples if name not in (*sds, *sizes, *survey.names)]
    found = [name for name in called(MEAN_WORDS) if name not in sds] or rest
    paired = [name for name in found if stem(name) in map(stem, sds)]
    means = means or tuple(paired or found)
    return means, partners(sds), partners(sizes) or tuple(sizes[:1])


def without_label(recipe: Recipe) -> Recipe:
    """The same populations with no classes: what was the label still tells them apart."""
    return replace(recipe, label=None, label_by_column=False, population=tuple(recipe.key_columns))


def carry_over(recipe: Recipe, table: Table) -> Recipe:
    """How to read a further file, so that a model fitted by `recipe` can classify it."""
    if recipe.shape == "counts":
        # A table of counts has no column for a category that it never met.
        roles = {recipe.label, recipe.date, recipe.group, *recipe.population, *recipe.sizes}
        known = [name for name in recipe.values if table.find(name)]
        roles |= set(map(table.find, known))
        further = _counts(Survey(table)).values if known else ()
        values = (*known, *(name for name in further if name not in roles))
        recipe = replace(recipe, values=values if len(values) > 1 else recipe.values)
    if not recipe.needs_dates and not _has_dates(table, recipe.date):
        recipe = replace(recipe, date=None)
    if recipe.shape == "across":
        stems = set(map(stem, recipe.values))
        numbered = [name for name in table.columns if {stem(name)} == stems]
        return replace(recipe, values=tuple(numbered) or recipe.values)
    if recipe.shape != "wide":
        return recipe
    # Here the columns are the populations, and a new file brings its own.
    roles = {recipe.label, recipe.date, recipe.group, *recipe.population}
    offered = set(propose(table, "wide").values) | set(recipe.values)
    values = tuple(name for name in table.columns if name in offered - roles)
    return replace(recipe, values=values)


def _has_dates(table: Table, column: str | None) -> bool:
    """A new file has no folds, so dates that would only order them must cost nothing."""
    try:
        return column is not None and not np.isnan(table.dates(column, order_only=True).clock).all()
    except InputError:
        return False
