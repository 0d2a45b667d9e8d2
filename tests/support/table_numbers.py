"""A column of a table as numbers, for tests that expect each of its cells to be understood."""

from raolab.core.errors import InputError
from raolab.core.io.tables import UNREADABLE


def numbers_in(table, column):
    """NaN for blanks and marks such as n/a; anything else that is no number is an error."""
    values, remarks = table.read_numbers(column)
    for rows, reason, _ in remarks:
        if reason == UNREADABLE:
            where = table.examples(rows, column)[0]
            raise InputError(f"Column {column!r} holds no finite number on {where}.")
    return values
