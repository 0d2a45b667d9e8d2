"""Follows a flow in the plane, also a stiff one, by the Rosenbrock method RODAS3.

SciPy's solvers choose steps that another machine's cannot repeat, and a browser has none of them.
Here the steps are powers of one number, so a rounding error hardly ever changes a path's vertices.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

#: It must take complex numbers too, and be analytic in them, which gives its exact derivatives.
Velocity: TypeAlias = Callable[[Any, Any], tuple[Any, Any]]

_NUDGE = 1e-30
_RATIO = 2**0.25
_MAX_TRIES = 5000


def follow(
    velocity: Velocity, x: float, y: float, duration: float, tolerance: float
) -> list[tuple[float, float]]:
    """The place after each step, the start first. The steps crowd wherever the flow turns."""
    path, time = [(x, y)], 0.0
    level = -round(math.log(1 + 100 * math.hypot(*velocity(x, y)), _RATIO))
    for _ in range(_MAX_TRIES):
        if time >= duration:
            break
        try:
            dx, dy, error = _step(velocity, x, y, step := _RATIO**level)
        except ArithmeticError:
            dx = dy = error = math.inf
        if error <= tolerance:
            x, y, time = x + dx, y + dy, time + step
            path.append((x, y))
        # The error grows as the cube of the step.
        room = 0.9 * (tolerance / (error + 1e-300)) ** (1 / 3) if error < math.inf else 0
        level += math.floor(math.log(min(max(room, 0.2), 5), _RATIO))
    return path


def _step(velocity: Velocity, x: float, y: float, h: float) -> tuple[float, float, float]:
    """The move in a time h, and an estimate of its error."""
    u_x, v_x = velocity(complex(x, _NUDGE), y)
    u_y, v_y = velocity(x, complex(y, _NUDGE))
    a, b = 2 / h - u_x.imag / _NUDGE, -u_y.imag / _NUDGE
    c, d = -v_x.imag / _NUDGE, 2 / h - v_y.imag / _NUDGE
    determinant = a * d - b * c

    def solve(u: float, v: float) -> tuple[float, float]:
        return (d * u - b * v) / determinant, (a * v - c * u) / determinant

    x1, y1 = solve(u_x.real, v_x.real)
    x2, y2 = solve(u_x.real + 4 * x1 / h, v_x.real + 4 * y1 / h)
    u, v = velocity(x + 2 * x1, y + 2 * y1)
    x3, y3 = solve(u + (x1 - x2) / h, v + (y1 - y2) / h)
    u, v = velocity(x + 2 * x1 + x3, y + 2 * y1 + y3)
    x4, y4 = solve(u + (x1 - x2 - 8 / 3 * x3) / h, v + (y1 - y2 - 8 / 3 * y3) / h)
    return 2 * x1 + x3 + x4, 2 * y1 + y3 + y4, math.hypot(x4, y4)
