"""Arithmetic that a lecturer or a student has typed. It is worked out here, and never run."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping

from raolab.core.errors import InputError

_MAX_LENGTH = 300
_CONSTANTS = {"pi": math.pi, "e": math.e}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{
        name: getattr(math, name)
        for name in "sqrt exp log log2 log10 erf sin cos tan asin acos atan".split()  # noqa: SIM905
    },
    **{name: getattr(math, name) for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
    **{"ln": math.log, "abs": abs, "min": min, "max": max},
}
_OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SIGNS = str.maketrans({"−": "-", "×": "*", "·": "*", "^": "**", "²": "**2", "π": "pi"})


def _tree(formula: str) -> ast.expr:
    if len(formula) > _MAX_LENGTH:
        raise InputError(f"A formula may have {_MAX_LENGTH} characters at most.")
    try:
        return ast.parse(formula.translate(_SIGNS).strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise InputError(f"{formula!r} is not a number or a formula such as 2 * x^2.") from None


def names_in(formula: str) -> set[str]:
    """The variables that a formula needs, such as "m" and "pair.distance"."""

    def visit(node: ast.AST) -> set[str]:
        if isinstance(node, ast.Name | ast.Attribute):
            return {ast.unparse(node)}
        parts = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
        return set().union(*map(visit, parts))

    return visit(_tree(formula)) - _CONSTANTS.keys()


def evaluate(formula: str, variables: Mapping[str, float] = {}) -> float:
    """The value of a formula of numbers, variables, + − * / ^ and the usual functions.

    >>> evaluate("log(s) + 1 / (2 * s^2)", {"s": 1})
    0.5
    """
    known = _CONSTANTS | dict(variables)

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
                return float(number)
            case ast.Name() | ast.Attribute() if ast.unparse(node) in known:
                return float(known[ast.unparse(node)])
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(operand))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*map(value, arguments))
        raise InputError(f"{ast.unparse(node)!r} is no known number, name or function.")

    try:
        result = value(_tree(formula))
    except InputError:
        raise
    except (ArithmeticError, ValueError, TypeError):
        result = math.nan
    if not math.isfinite(result):
        raise InputError(f"{formula!r} has no finite value.")
    return result


def typed_number(text: str) -> float:
    """An answer as people type it, which may have a decimal comma or end in a per cent sign."""
    text = text.strip()
    if re.fullmatch(r"[-−+]?[1-9]\d{0,2},\d{3} ?%?", text):
        raise InputError(f"Is the comma in {text} a decimal mark? Write a point, or leave it out.")
    if re.fullmatch(r"[-−+]?\d+,\d+ ?%?", text):
        text = text.replace(",", ".")
    text = re.sub(r"(?<![\w.])0+(?=\d)", "", text)  # Python's grammar has no leading zeros.
    return evaluate(text[:-1]) / 100 if text.endswith("%") else evaluate(text)


def is_close(value: float, target: float, tolerance: float, relative: bool) -> bool:
    """Whether a value lies within a tolerance of a target. The edge counts, despite rounding."""
    allowed = tolerance * abs(target) if relative else tolerance
    return abs(value - target) <= allowed + 1e-12 * max(abs(value), abs(target))
