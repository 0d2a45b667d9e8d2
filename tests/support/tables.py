"""A small table of measurements whose right answers are plain."""

import io

import numpy as np
import pandas as pd

AWKWARD_NAMES = ("<b>x</b>", "=1+1", "NA")


def batches(classes=AWKWARD_NAMES, each=12, rows=40, seed=0):
    """Class k has level 10·k in `weight`; `noise` tells nothing. Every class has a "batch 1"."""
    generator = np.random.default_rng(seed)
    label, batch, _ = np.indices((len(classes), each, rows)).reshape(3, -1)
    levels = 10 * np.arange(len(classes))[:, None] + generator.normal(0, 0.5, (len(classes), each))
    return pd.DataFrame(
        {
            "noise": generator.normal(size=len(label)).round(4),
            "weight": generator.normal(levels[label, batch], 1).round(4),
            "batch": [f"batch {number + 1}" for number in batch],
            "class": np.array(classes)[label],
        }
    )


def next_month():
    """Two batches like the second class, and one like none."""
    table = batches(("a", "b"), each=3, seed=1).query("`class` == 'b'").drop(columns="class")
    table.loc[table["batch"] == "batch 3", "weight"] += 500
    return table


def as_csv(table):
    return table.to_csv(index=False).encode()


def workbook(sheets):
    """The bytes of an Excel file, from tables by their sheets' names."""
    with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
    return book.getvalue()


def two_sheets():
    """A workbook whose larger sheet, First, has columns a, b and c. Second has p and q."""
    generator = np.random.default_rng(0)
    first, second = (generator.normal(size=shape) for shape in ((200, 3), (90, 2)))
    return workbook(
        {
            "First": pd.DataFrame(first, columns=[*"abc"]),
            "Second": pd.DataFrame(second, columns=[*"pq"]),
        }
    )


def drawn(each, seed=0, **bands):
    """Three classes of batches. Each band is a function of a generator and the class's number."""
    rng = np.random.default_rng(seed)
    parts = (
        {"batch": f"{label}{at}", "label": label, **{x: draw(rng, k) for x, draw in bands.items()}}
        for k, label in enumerate("abc")
        for at in range(each)
    )
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True)


def drinks(each=12, seed=0):
    names, shares = ["beer", "juice", "milk", "tea", "water"], [0.02, 0.08, 0.5, 0.1, 0.3]
    by_class = np.roll(shares, 3), np.roll(shares, 1), shares
    return drawn(each, seed, drink=lambda rng, k: rng.choice(names, 90, p=by_class[k]))
