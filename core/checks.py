"""Checks at the door that several parts share."""

from collections.abc import Collection


def check_choice(name: str, given: object, known: Collection[str | None]) -> None:
    if given not in known:
        listed = ", ".join(filter(None, known))
        raise ValueError(f"The {name} must be one of {listed}, not {given!r}.")
