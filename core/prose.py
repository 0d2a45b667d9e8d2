"""Parts of the sentences that users read."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int) -> str:
    """The first few names, and an ellipsis if there are more."""
    return ", ".join([*names[:most], "…"] if len(names) > most else names)


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"
