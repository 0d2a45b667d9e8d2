"""A constant step. It forgets the start quickly, and then the error stops falling."""

from raolab.core.elliptical.step_rules import StepRule


def size(gain: float, n: int) -> float:
    return gain


def slope(gain: float, eigenvalue: float) -> float:
    return 0.0


RULE = StepRule("Constant", "Step, η", (1e-4, 0.03), 0.003, size, slope)
