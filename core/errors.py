"""The error that tells users what is wrong with their input."""

from collections.abc import Collection


class InputError(ValueError):
    """Bad input. It is a `ValueError` whose message names the cause in the user's terms.

    Any other exception is a fault in raolab.
    """


def check_choice(name: str, given: object, known: Collection[str | None]) -> None:
    """Refuse a value that is not among the known ones, and list those."""
    if given not in known:
        listed = ", ".join(filter(None, known))
        raise InputError(f"The {name} must be one of {listed}, not {given!r}.")
