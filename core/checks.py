"""Checks at the door that several parts share."""

from collections.abc import Collection

from raolab.core.errors import InputError


def check_choice(name: str, given: object, known: Collection[str | None]) -> None:
    if given not in known:
        listed = ", ".join(filter(None, known))
        raise InputError(f"The {name} must be one of {listed}, not {given!r}.")
