"""Numbers as they are shown."""

import math
from numbers import Integral


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, with a true minus sign, and no exponent at ordinary sizes."""
    if value == 0 or not math.isfinite(value):
        return "0" if value == 0 else "–"
    magnitude = math.floor(math.log10(abs(value)))
    plain = -4 <= magnitude < 9
    text = f"{value:,.{max(digits - 1 - magnitude, 0)}f}" if plain else f"{value:.{digits - 1}e}"
    return text.replace("-", "−")


def formatted(value: float | str | None, format: str = "") -> str:
    """A live value of a lesson. `format` is empty, "g", or as in ".2f", ".3g" and ".1%"."""
    if value is None or isinstance(value, str):
        return "…" if value is None else value
    if not math.isfinite(value) or (format[-1:] in ("", "g") and format != "g"):
        whole = isinstance(value, Integral) and not format
        return (
            f"{value:,}".replace("-", "−")
            if whole
            else number(value, max(int(format[1:2] or 3), 1))
        )
    return f"{value:z{format}}".replace("-", "−").replace("%", "\u00a0%")


def mean_like(mean: float, sd: float) -> str:
    """A mean, shown as finely as its standard deviation."""
    extra = math.floor(math.log10(abs(mean))) - math.floor(math.log10(sd)) if mean else 0
    return number(mean, min(3 + extra, 15)) if extra > -3 else "0"


def mean_and_sd(mean: float, sd: float) -> str:
    return f"μ = {mean_like(mean, sd)}, σ = {number(sd)}"


def p_value(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else number(p, 2)


def percent(share: float) -> str:
    return f"{100 * share:.1f}\u00a0%"


def probability(share: float) -> str:
    """As `percent`, but never certain."""
    return f"> {percent(0.999)}" if share > 0.9995 else percent(share)


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"
