"""The error that tells users what is wrong with their input."""

from collections.abc import Collection


class InputError(ValueError):
    """A `ValueError` for bad input. Its message names the cause, and is shown as it is.

    Any other exception is a fault in raolab.
    """


def check_choice(name: str, given: object, known: Collection[str | None]) -> None:
    """Refuse a value that is not among the known ones, and list those."""
    if given not in known:
        listed = ", ".join(filter(None, known))
        raise InputError(f"The {name} must be one of {listed}, not {given!r}.")
