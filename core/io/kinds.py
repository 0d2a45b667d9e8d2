"""What a column holds, by its cells and its name."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from raolab.core.arrays import Mask
from raolab.core.io.cells import MISSING, Cells, as_text, blank, matches, spread
from raolab.core.io.dates import look_like_dates, numbered_dates
from raolab.core.io.numbers import NOT_DETECTED, PAST_LIMIT, look_like_numbers, parse_numbers

Kind = Literal["number", "date", "text"]

LABEL_WORDS = {"label", "class", "category", "target", "type", "kind", "condition", "treatment"}
KEY_WORDS = {"id", "batch", "lot", "run", "trial", "recording", "session", "subject", "sensor"}
KEY_WORDS |= {"group", "population", "sample", "year", "month", "week", "replicate", "sheet"}

_DATE_NAME = re.compile(r"(?i)date|datum|fecha|\bday\b|^time$|stamp|epoch|yyyy")
_WITH_UNIT = r"^[<>]?[-+−]?[\d.,]+(?P<unit>[\s\xa0]?[\pL°][\pL°/²³]{0,7})$"
# A few amounts, such as the doses 5 mg and 10 mg, are names of classes.
_FEWEST_AMOUNTS = 20


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())


def typed(text: Cells) -> Mask:
    """Which cells hold a number or a date."""
    found = look_like_numbers(text) | matches(text, PAST_LIMIT)
    if not found.all():
        found[~found] = look_like_dates(text.filter(~found))
    return found


def typed_cells(page: np.ndarray) -> Mask:
    """As `typed`, for rows and columns of strings."""
    return typed(pa.array(page.ravel(), pa.string())).reshape(page.shape)


def filled_sample(cells: Cells, count: int) -> Cells:
    """Some of a column's cells that hold a value, as text."""
    sample = as_text(spread(cells, count))
    if (missing := matches(sample, MISSING)).all():
        sample = as_text(spread(cells.filter(~blank(cells)), count))
        missing = matches(sample, MISSING)
    return sample.filter(~missing)


def common_unit(sample: Cells) -> str:
    """What follows the number in every cell, as " kg" does; or ""."""
    if len(sample.unique()) < _FEWEST_AMOUNTS or not matches(sample, _WITH_UNIT).all():
        return ""
    units = pc.struct_field(pc.extract_regex(sample, _WITH_UNIT), "unit").unique().to_pylist()
    # Whole numbers with a letter attached, such as 17B, are codes.
    return units[0] if len(units) == 1 and matches(sample, r"[.,°\s\xa0]").any() else ""


def kind_of(name: str, sample: Cells) -> Kind:
    if not len(sample):
        return "text"
    numbers = look_like_numbers(sample)
    # Among a few numbers that recur, "<18" is the name of a class.
    if 0 < (count := numbers.sum()) < len(sample) and (
        len(sample.filter(numbers).unique()) >= min(5, count)
    ):
        numbers |= matches(sample, f"{PAST_LIMIT}|{NOT_DETECTED}")
    if numbers.mean() >= 0.7:
        dated = _DATE_NAME.search(name) and numbered_dates(parse_numbers(sample, ".")).calendar
        return "date" if dated else "number"
    return "date" if look_like_dates(sample).mean() >= 0.7 else "text"
