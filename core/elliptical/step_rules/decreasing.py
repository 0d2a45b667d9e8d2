"""The published steps a/n. The error falls as 1/n if a > 1/(2λ), and as n^(−2aλ) below."""

from raolab.core.elliptical.step_rules import StepRule


def size(gain: float, n: int) -> float:
    return gain / n


def slope(gain: float, eigenvalue: float) -> float:
    return -min(1.0, 2 * gain * eigenvalue)


RULE = StepRule("Decreasing, a/n", "Gain, a", (0.05, 200.0), 1.0, size, slope, abbreviation="DS")
